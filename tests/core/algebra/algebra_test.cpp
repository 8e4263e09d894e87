#include <gtest/gtest.h>

#include "core/algebra/algebra_model.h"
#include "venn/core/algebra/expression_parser.h"

namespace venn::test {
namespace {

MirroredSet random_set(Shape shape, size_t draws, size_t universe, Random& random) {
  MirroredSet set;
  while (draws-- > 0) set.add({member_at(shape, random.below(universe))});
  return set;
}

// Every layout, drawn so that like shapes overlap.
std::vector<MirroredSet> sets_of_every_layout(Random& random) {
  std::vector<MirroredSet> sets(1);
  for (const Shape shape : {Shape::kDenseIds, Shape::kShortStrings, Shape::kMixed}) {
    sets.push_back(random_set(shape, 8, 20, random));
    sets.push_back(random_set(shape, 100, 200, random));
  }
  for (const Shape shape : kShapes) sets.push_back(random_set(shape, 1500, 2000, random));
  return sets;
}

Expression combined(Operator op, const MirroredSet& left, const MirroredSet& right) {
  return {op, {Expression(left.view()), Expression(right.view())}};
}

Expression random_expression(std::span<const MirroredSet> sets, size_t depth, Random& random) {
  if (depth == 0) {
    const size_t index = random.below(sets.size() + 1);
    return Expression(index == sets.size() ? SetView() : sets[index].view());
  }
  std::vector<Expression> operands;
  for (size_t count = 1 + random.below(4); count > 0; --count)
    operands.push_back(random_expression(sets, random.below(depth), random));
  if (random.below(4) == 0) {
    const auto least = static_cast<uint32_t>(1 + random.below(operands.size()));
    return {Quorum{least, random.below(2) == 0}, std::move(operands)};
  }
  return {kOperators.at(random.below(kOperators.size())), std::move(operands)};
}

class AlgebraOperator : public testing::TestWithParam<Operator> {
 protected:
  Random random{static_cast<uint64_t>(GetParam())};
};

std::string operator_name(const testing::TestParamInfo<Operator>& test) {
  return std::array{"Intersection", "Union", "Difference", "SymmetricDifference"}.at(test.index);
}

INSTANTIATE_TEST_SUITE_P(, AlgebraOperator, testing::ValuesIn(kOperators), operator_name);

TEST_P(AlgebraOperator, FollowsTheModelForEveryPairingOfLayouts) {
  const std::vector<MirroredSet> sets = sets_of_every_layout(random);
  for (size_t i = 0; i < sets.size(); ++i) {
    for (size_t j = 0; j < sets.size(); ++j) {
      ASSERT_EQ(
          first_wrong_result(combined(GetParam(), sets[i], sets[j]), sets, 1 + random.below(40)),
          "")
          << "sets " << i << " and " << j;
    }
  }
}

TEST_P(AlgebraOperator, FollowsTheModelForLargeAndSkewedSets) {
  for (const Shape shape : {Shape::kDenseIds, Shape::kShortStrings}) {
    std::vector<MirroredSet> sets;
    for (const size_t draws : {9000U, 700U, 40U})
      sets.push_back(random_set(shape, draws, 20'000, random));
    for (const MirroredSet& other : std::span(sets).subspan(1)) {
      EXPECT_EQ(first_wrong_result(combined(GetParam(), sets[0], other), sets, 500), "");
      EXPECT_EQ(first_wrong_result(combined(GetParam(), other, sets[0]), sets, 500), "");
    }
  }
}

TEST_P(AlgebraOperator, FollowsTheModelForManyInputs) {
  std::vector<MirroredSet> sets;
  std::vector<Expression> operands;
  for (size_t i = 0; i < 60; ++i) {
    const Shape shape = i % 10 == 0 ? Shape::kMixed : kShapes.at(random.below(kShapes.size()));
    sets.push_back(random_set(shape, i % 10 == 0 ? 1000 : 1 + random.below(60), 1000, random));
    sets.back().add({"1"});
    operands.emplace_back(sets.back().view());
  }
  EXPECT_EQ(first_wrong_result({GetParam(), operands}, sets, 100), "");
}

// Enough operands for pools, and for rounds that end early or run to the last.
TEST_P(AlgebraOperator, FollowsTheModelForHundredsOfInputs) {
  for (const Shape shape : {Shape::kShortStrings, Shape::kMixed}) {
    for (const auto& [first, universe] : {std::pair{10U, 300U}, {200U, 300U}, {3000U, 20'000U}}) {
      std::vector<MirroredSet> sets;
      std::vector<Expression> operands;
      for (size_t i = 0; i < 200; ++i) {
        const size_t draws = i == 0 ? first : random.below(i % 20 == 0 ? 400 : 20);
        sets.push_back(random_set(shape, draws, universe, random));
        sets.back().add({i % 50 == 0 ? "other" : "1", "common"});
        operands.emplace_back(sets.back().view());
      }
      EXPECT_EQ(first_wrong_result({GetParam(), operands}, sets, 1 + (first / 8)), "") << first;
    }
  }
}

// Tiny sets in bundles, sets within a few chunks, and scattered ids that mostly repeat.
TEST(Algebra, FollowsTheModelForWideUnions) {
  Random random(1);
  for (const auto& [count, draws, among] :
       {std::array<size_t, 3>{600, 3, 40}, {600, 6, 5000}, {40, 400, 1500}}) {
    for (const Shape shape :
         {Shape::kSparseIds, Shape::kWideIds, Shape::kExtremeIds, Shape::kMixed}) {
      std::vector<MirroredSet> sets;
      std::vector<Expression> operands;
      while (sets.size() < count) {
        sets.push_back(random_set(shape, draws, among, random));
        operands.emplace_back(sets.back().view());
      }
      EXPECT_EQ(first_wrong_result({Operator::kUnion, operands}, sets, 50), "")
          << count << " of " << draws << ' ' << name_of(shape);
    }
  }
}

TEST(Algebra, FollowsTheModelWhenManySmallResultsAreSubtracted) {
  Random random(1);
  std::vector<MirroredSet> sets;
  sets.push_back(random_set(Shape::kMixed, 6000, 3000, random));
  std::vector<Expression> operands = {Expression(sets[0].view())};
  for (size_t i = 1; i < 12; ++i) {
    sets.push_back(random_set(Shape::kMixed, 150, 600, random));
    operands.push_back(combined(kOperators.at(i % 4), sets[i], sets[i - (i > 1 ? 1 : 0)]));
  }
  EXPECT_EQ(first_wrong_result({Operator::kDifference, operands}, sets, 100), "");
}

TEST(Algebra, ListsFewMembersInTheOrderOfTheirSets) {
  const MirroredSet left(Names{"d", "7", "a", "c"});
  const MirroredSet right(Names{"c", "z", "d"});
  EXPECT_EQ(listed_result(combined(Operator::kUnion, left, right)),
            (Names{"d", "7", "a", "c", "z"}));
  EXPECT_EQ(listed_result(combined(Operator::kIntersection, left, right)), (Names{"c", "d"}));
  EXPECT_EQ(listed_result(combined(Operator::kDifference, left, right)), (Names{"7", "a"}));
}

// Each chunk of each set is a bitmap, a list or absent, so windows meet every arrangement.
TEST(Algebra, FollowsTheModelWhereIdsVaryInDensity) {
  Random random(1);
  std::vector<MirroredSet> sets(5);
  for (MirroredSet& set : sets) {
    for (int64_t chunk = -3; chunk < 3; ++chunk) {
      for (int count = std::array{0, 3, 250, 800}.at(random.below(4)); count > 0; --count) {
        const auto offset = static_cast<int64_t>(random.below(1058) * 31);
        set.add({std::to_string((chunk * 32768) + offset)});
      }
    }
  }
  for (int i = 0; i < 50; ++i) {
    ASSERT_EQ(first_wrong_result(random_expression(sets, 2, random), sets, 1 + random.below(600)),
              "")
        << "expression " << i;
  }
}

TEST(Algebra, FollowsTheModelForNestedExpressions) {
  Random random(1);
  // Tiny sets are tested a member at a time, small ones share tables, and large ones are tables.
  for (const auto& [most, expressions] : {std::pair{6U, 400}, {60U, 300}, {1500U, 60}}) {
    std::vector<MirroredSet> sets;
    for (const Shape shape : {Shape::kDenseIds, Shape::kShortStrings, Shape::kMixed}) {
      for (const size_t draws : {most, most, (most / 12) + 1})
        sets.push_back(random_set(shape, draws, most, random));
    }
    for (int i = 0; i < expressions; ++i) {
      ASSERT_EQ(first_wrong_result(random_expression(sets, 4, random), sets, 1 + random.below(30)),
                "")
          << "expression " << i << " on sets of " << most;
    }
  }
}

TEST(Algebra, AStoredResultOutlivesItsInputsAndCanBeEdited) {
  Random random(1);
  for (const Shape shape : kShapes) {
    MirroredSet result;
    {
      const MirroredSet left(members_between(shape, 0, 2500));
      const MirroredSet right(members_between(shape, 1500, 4000));
      result.value = stored_result(combined(Operator::kUnion, left, right));
    }
    const Names all = members_between(shape, 0, 5000);
    result.model.insert(all.begin(), all.begin() + 4000);
    EXPECT_TRUE(result.model.contains(text_of(result.view().pick(random))));
    EXPECT_TRUE(result.add(all));
    EXPECT_TRUE(result.remove({all.begin() + 50, all.end()}));
    EXPECT_TRUE(result.agrees());
  }
}

TEST(Algebra, ListsAUnionOfIntsetsAscending) {
  EXPECT_EQ(listed_result(combined(Operator::kUnion, MirroredSet(Names{"9", "-1"}),
                                   MirroredSet(Names{"4", "-7"}))),
            (Names{"-7", "-1", "4", "9"}));
}

TEST(Algebra, WorkIsSlicedAndFollowsTheSmallestInputAndTheLimit) {
  const auto steps = [](const Expression& expression, size_t limit) {
    Sink sink(limit);
    Evaluation evaluation(expression, shared_dictionary(), sink);
    return run_to_end(evaluation);
  };
  const MirroredSet large(members_between(Shape::kWideIds, 0, 20'000));
  const MirroredSet small(members_between(Shape::kWideIds, 0, 200));
  EXPECT_GE(steps(combined(Operator::kUnion, large, large), SIZE_MAX), 5);
  EXPECT_LE(steps(combined(Operator::kIntersection, large, small), SIZE_MAX), 3);
  EXPECT_LE(steps(combined(Operator::kUnion, large, large), 10), 2);

  // A few runs of numbers, which take many steps to spell out.
  const MirroredSet strings(members_between(Shape::kShortStrings, 0, 20'000));
  VisitingSink sink(SIZE_MAX, [](std::string_view) {});
  Evaluation listing(combined(Operator::kUnion, strings, strings), shared_dictionary(), sink);
  EXPECT_GE(run_to_end(listing), 19);
  EXPECT_EQ(steps(combined(Operator::kUnion, strings, strings), SIZE_MAX), 1);
}

class ExpressionParser : public testing::Test {
 protected:
  Expression parse(std::string_view text) const {
    return parse_expression(text, std::array{k1_.view(), k2_.view(), k3_.view()});
  }

  std::string result_of(std::string_view text) const {
    Names members = listed_result(parse(text));
    std::ranges::sort(members);
    std::string joined;
    for (const std::string& member : members) joined += member;
    return joined;
  }

  std::string error_of(std::string_view text) const {
    try {
      parse(text);
    } catch (const ExpressionError& error) {
      return error.what();
    }
    return "";
  }

 private:
  // Bit N of a member says whether the Nth set has it.
  MirroredSet k1_{Names{"1", "3", "5", "7"}};
  MirroredSet k2_{Names{"2", "3", "6", "7"}};
  MirroredSet k3_{Names{"4", "5", "6", "7"}};
};

TEST_F(ExpressionParser, ChainsFromLeftToRightAndObeysParentheses) {
  EXPECT_EQ(result_of("k2"), "2367");
  EXPECT_EQ(result_of("k1-k2-k3"), "1");
  EXPECT_EQ(result_of("k1-(k2-k3)"), "157");
  EXPECT_EQ(result_of(" ( K1 & k2 )\t- k3\n"), "3");
  EXPECT_EQ(result_of("k1 ^ k2 ^ k3"), "1247");
  EXPECT_EQ(result_of("(k1 ^ k1) | ((k3))"), "4567");
}

TEST_F(ExpressionParser, ReadsFunctionsAndRanges) {
  EXPECT_EQ(result_of("any(k1, k2)"), "123567");
  EXPECT_EQ(result_of("ALL ( K1 .. k3 )"), "7");
  EXPECT_EQ(result_of("atleast(2, k1..k3) - k1"), "6");
  EXPECT_EQ(result_of("exactly(1,k1..k2,k3..k3)"), "124");
  EXPECT_EQ(result_of("exactly(2, k1 - k2, k1, all(k3))"), "17");
}

TEST_F(ExpressionParser, NamesThePositionOfAnError) {
  const std::vector<std::tuple<std::string_view, int, std::string>> cases = {
      {"", 1, "expected a key such as k1, or '('"},
      {"k1 &", 5, "expected a key such as k1, or '('"},
      {"()", 2, "expected a key such as k1, or '('"},
      {"k1 & k2 | k3", 9, "different operators need parentheses"},
      {"k1 k2", 4, "expected an operator: & | - ^"},
      {{"k1\0", 3}, 3, "expected an operator: & | - ^"},
      {"(k1", 4, "expected an operator or ')'"},
      {"k1)", 3, "')' without '('"},
      {"k", 1, "keys are named by position, from k1 to k3"},
      {"k0", 1, "keys are named by position, from k1 to k3"},
      {"k01", 1, "keys are named by position, from k1 to k3"},
      {"k1|k4", 4, "keys are named by position, from k1 to k3"},
      {"x", 1, "expected a key such as k1, or '('"},
      {"k1|some(k1)", 4, "the functions are any, all, atleast, exactly and bits"},
      {"any k1", 5, "expected '(' after any"},
      {"any()", 5, "expected a key such as k1, or '('"},
      {"any(k1", 7, "expected ',' or ')'"},
      {"any(k1..k2 & k3)", 12, "expected ',' or ')'"},
      {"k1..k2", 3, "a range must be a whole argument of any, all, atleast or exactly"},
      {"any( k3..k2)", 6, "a range must not run backwards"},
      {"any(k1..3)", 9, "expected a key such as k1"},
      {"any(k1..k4)", 9, "keys are named by position, from k1 to k3"},
      {"atleast(k1, k2)", 9, "expected a count, from 1 to the number of sets"},
      {"atleast(0, k1)", 9, "expected a count, from 1 to the number of sets"},
      {"atleast(1 k1)", 11, "expected ',' after the count"},
      {"exactly( 4, k1..k3)", 10, "the count is more than the number of sets, 3"},
      {"25 < k1", 1, "expected a key such as k1, which also begins a comparison: k1 > 25"},
      {"k1 != 1", 4, "the comparisons are < <= > >= ="},
      {"bits(k1..k2)", 8, "expected ')', since bits takes one key"},
      {"k18446744073709551617", 1, "keys are named by position, from k1 to k3"},
  };
  for (const auto& [text, position, cause] : cases) {
    EXPECT_EQ(error_of(text), "ERR syntax error at position " + std::to_string(position) +
                                  " of the expression: " + cause);
  }
}

TEST_F(ExpressionParser, LimitsLengthAndNesting) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '(') + "k1" + std::string(depth, ')');
  };
  EXPECT_EQ(result_of(nested(32)), "1357");
  EXPECT_TRUE(error_of(nested(33)).ends_with("parentheses nest deeper than 32"));
  EXPECT_TRUE(error_of("any(" + nested(32) + ')').ends_with("parentheses nest deeper than 32"));
  std::string longest = "k1  ";
  while (longest.size() < kMaxExpressionLength) longest += "^k2";
  EXPECT_EQ(result_of(longest), "1357");
  EXPECT_EQ(error_of(longest + ' '),
            "ERR the expression is over a limit: it is longer than 4096 bytes");
}

}  // namespace
}  // namespace venn::test
