// The input is an expression over k1 to k12: sets of every layout, and then sorted sets.

#include "core/algebra/algebra_model.h"
#include "fuzz/property.h"
#include "venn/core/algebra/expression_parser.h"

using namespace venn;
using namespace venn::test;

namespace {

std::vector<MirroredSet> make_inputs() {
  std::vector<MirroredSet> sets(1);
  for (const Shape shape : {Shape::kDenseIds, Shape::kShortStrings}) {
    sets.emplace_back(members_between(shape, 0, 6));
    sets.emplace_back(members_between(shape, 3, 40));
  }
  sets.emplace_back(members_between(Shape::kDenseIds, 10, 540));
  sets.emplace_back(members_between(Shape::kShortStrings, 10, 150));
  sets.emplace_back(members_between(Shape::kMixed, 0, 5));
  sets.emplace_back(members_between(Shape::kMixed, 0, 60));
  Random random(1);
  sets.push_back(with_scores(members_between(Shape::kMixed, 0, 12), random));
  sets.push_back(with_scores(members_between(Shape::kMixed, 0, 200), random));
  sets.push_back(with_scores(members_between(Shape::kDenseIds, 0, 300), random));
  return sets;
}

void require_cause(const ExpressionError& error) {
  const std::string_view text = error.what();
  require(text.starts_with("ERR syntax error at position") || text.starts_with("WRONGTYPE k") ||
              text.find("is over a limit") != std::string_view::npos,
          "an error names its position, its key or its limit");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::vector<MirroredSet> sets = make_inputs();
  std::vector<SetView> inputs(sets.size());
  std::ranges::transform(sets, inputs.begin(), &MirroredSet::view);
  try {
    require(!parse_range(as_text(data, size), inputs).empty(), "a range names a set");
  } catch (const ExpressionError& error) {
    require_cause(error);
  }
  try {
    const Expression expression = parse_expression(as_text(data, size), inputs);
    const std::string_view wrong = first_wrong_result(expression, sets, 1 + (size % 20));
    require(wrong.empty(), wrong);
  } catch (const ExpressionError& error) {
    require_cause(error);
  }
  return 0;
}
