#include <gtest/gtest.h>

#include "core/algebra/algebra_model.h"
#include "core/ids/id_shapes.h"
#include "venn/core/algebra/expression_parser.h"
#include "venn/core/bitmap.h"

namespace venn::test {
namespace {

class Selecting : public OnEachInstructionSet {
 protected:
  Expression parse(std::string_view text) const {
    std::vector<SetView> views(sets.size());
    std::ranges::transform(sets, views.begin(), &MirroredSet::view);
    if (text.find("bits") != std::string_view::npos) views.emplace_back(string.get());
    return parse_expression(text, views);
  }

  size_t steps(std::string_view text) const {
    Sink sink;
    Evaluation evaluation(parse(text), shared_dictionary(), sink);
    return run_to_end(evaluation);
  }

  std::vector<MirroredSet> sets;
  Value::Ptr string;
};

INSTANTIATE_TEST_SUITE_P(, Selecting, testing::ValuesIn(supported_vector_kernels()),
                         OnEachInstructionSet::name);

// The texts lead to a scan of the column, to the order by score, and to lookups.
TEST_P(Selecting, AgreesWithAskingAboutEachMember) {
  for (const Shape shape : {Shape::kDenseIds, Shape::kExtremeIds, Shape::kMixed}) {
    sets.clear();
    sets.push_back(
        with_scores(members_between(shape, 0, shape == Shape::kMixed ? 1500 : 7000), random));
    sets.push_back(with_scores(members_between(shape, 700, 1700), random));
    sets.emplace_back(members_between(shape, 1490, 1510));
    for (const std::string_view text :
         {"k1 > 72.49", "k1 >= 25 & k1 < 25.5", "k3 - k1 <= 50", "k2 < k1 - 60",
          "k1 < 1 & atleast(2, k2 > 30, k1 > k2, k3)"}) {
      EXPECT_EQ(first_wrong_result(parse(text), sets, 33), "") << name_of(shape) << ": " << text;
    }
  }
}

TEST_P(Selecting, ReadsTheOnesOfAString) {
  std::string bytes(20'001, '\0');
  Names ones;
  for (size_t bit = 0; bit < 8 * bytes.size(); bit += bit < 600 ? 1 + random.below(3) : 70'001) {
    bitmap::flip(bytes.data(), bit);
    ones.push_back(std::to_string(bit));
  }
  string = Value::make("", Encoding::kString, bytes);
  sets.emplace_back(ones);
  sets.emplace_back(Names{"-1", "0", "1", "2", "x", "160008", ones.back()});
  EXPECT_EQ(counted_result(parse("bits(k3) ^ k1")), 0);
  EXPECT_EQ(first_wrong_result(parse("k2 & bits(k3)"), sets, 2), "");
}

TEST_P(Selecting, WorkIsSlicedAndFollowsWhatMatters) {
  sets.push_back(with_scores(members_between(Shape::kWideIds, 0, 20'000), random));
  sets.emplace_back(members_between(Shape::kWideIds, 0, 20));
  EXPECT_GE(steps("k1 > 50"), 35);
  EXPECT_GE(steps("k1 < k1 + 1"), 35);
  for (const std::string_view text : {"k2 & k1 > 50", "k1 > 99.9", "k1 < k1 + 1 & k1 = 5"})
    EXPECT_LE(steps(text), 15) << text;
}

TEST(Comparisons, NameThePositionOfAnError) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"k1 >", "5 of the expression: expected a number, or a key such as k1"},
           {"k1 > nan", "6 of the expression: expected a number, or a key such as k1"},
           {"k1 > -nan", "6 of the expression: expected a number"},
           {"k1 > --1", "6 of the expression: expected a number"},
           {"k1 > 1e999", "6 of the expression: the number is out of range"},
           {"k1 > k1 + k1", "11 of the expression: expected a number"},
           {"k1 > k1 - inf", "9 of the expression: what is added to a score must be finite"},
           {"k1 < 2 < 3", "8 of the expression: expected an operator: & | - ^"}}) {
    try {
      parse_expression(text, std::array{SetView()});
      ADD_FAILURE() << text;
    } catch (const ExpressionError& error) {
      EXPECT_EQ(error.what(), "ERR syntax error at position " + std::string(cause));
    }
  }
}

}  // namespace
}  // namespace venn::test
