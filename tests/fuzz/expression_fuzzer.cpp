// The input is an expression over k1 to k9, which are sets of every layout.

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
  return sets;
}

void require_position(const ExpressionError& error, size_t size) {
  require(size > kMaxExpressionLength ||
              std::string_view(error.what()).starts_with("syntax error at position"),
          "an error names its position");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::vector<MirroredSet> sets = make_inputs();
  std::vector<SetView> inputs(sets.size());
  std::ranges::transform(sets, inputs.begin(), &MirroredSet::view);
  try {
    require(!parse_range(as_text(data, size), inputs).empty(), "a range names a set");
  } catch (const ExpressionError& error) {
    require_position(error, size);
  }
  try {
    const Expression expression = parse_expression(as_text(data, size), inputs);
    const std::string_view wrong = first_wrong_result(expression, sets, 1 + (size % 20));
    require(wrong.empty(), wrong);
  } catch (const ExpressionError& error) {
    require_position(error, size);
  }
  return 0;
}
