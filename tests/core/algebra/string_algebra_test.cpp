#include <gtest/gtest.h>

#include "core/algebra/algebra_model.h"
#include "core/ids/id_shapes.h"

namespace venn::test {
namespace {

// Lengths on both sides of each vector's width, of a page's limit and of the one-byte length.
Names padded_strings(size_t first, size_t count, size_t most_padding) {
  Names members;
  for (size_t i = first; i < first + count; ++i)
    members.push_back(std::string((i * 7) % (most_padding + 1), 'x') + "#" + std::to_string(i));
  return members;
}

Expression pair_of(Operator op, SetView left, SetView right) {
  return Expression::over(op, std::array{left, right});
}

class StringAlgebra : public OnEachInstructionSet {};

INSTANTIATE_TEST_SUITE_P(, StringAlgebra, testing::ValuesIn(supported_vector_kernels()),
                         OnEachInstructionSet::name);

TEST_P(StringAlgebra, FollowsTheModelForAnyTwoSizes) {
  struct Case {
    size_t left;
    size_t right;
    size_t padding;
  };
  for (const Case each : {Case{4000, 4000, 0}, Case{1500, 5000, 36}, Case{700, 12'000, 3},
                          Case{130, 6000, 12}, Case{2000, 2000, 270}}) {
    const std::array sets = {MirroredSet(padded_strings(0, each.left, each.padding)),
                             MirroredSet(padded_strings(each.left / 2, each.right, each.padding))};
    for (const Operator op : kOperators) {
      EXPECT_EQ(first_wrong_result(pair_of(op, sets[0].view(), sets[1].view()), sets, 77), "");
    }
    const Expression reversed = pair_of(Operator::kDifference, sets[1].view(), sets[0].view());
    EXPECT_EQ(first_wrong_result(reversed, sets, 77), "");
  }
}

// A computed set's leaves can be sparse bitmaps or shared, and are then inputs and are written to.
TEST_P(StringAlgebra, ResultsServeAsInputsAndTakeWrites) {
  std::array<MirroredSet, 2> sets;
  for (size_t round = 0; round < 8; ++round) {
    sets[1] = MirroredSet(padded_strings(random.below(30'000), size_t{140} << (round % 6), 5));
    const Operator op = round % 4 == 3 ? Operator::kSymmetricDifference : Operator::kUnion;
    const Expression expression = pair_of(op, sets[0].view(), sets[1].view());
    const Sorted expected = model_result(expression, sets);
    Model model(expected.begin(), expected.end());
    sets[0].value = stored_result(expression);
    sets[0].model = std::move(model);
    ASSERT_TRUE(sets[0].add(padded_strings(random.below(30'000), 300, 5)));
    ASSERT_TRUE(sets[0].remove(padded_strings(random.below(30'000), 300, 5)));
    ASSERT_TRUE(sets[0].agrees());
    ASSERT_TRUE(sets[1].agrees());
  }
}

TEST_P(StringAlgebra, TheLastResultToGoTakesItsStringsAlong) {
  sweep();
  const size_t before = shared_dictionary().size();
  for (const Operator op : kOperators) {
    // Filled in turn, so that they are bitmaps.
    std::array<MirroredSet, 2> sets;
    for (const std::string& member : padded_strings(0, 24'000, 2)) {
      for (MirroredSet& set : sets) {
        if (random.below(2) == 0) set.add({member});
      }
    }
    const Expression expression = pair_of(op, sets[0].view(), sets[1].view());
    const Sorted expected = model_result(expression, sets);
    const Model model(expected.begin(), expected.end());
    Value::Ptr result = stored_result(expression);
    for (MirroredSet& set : sets) set.value.reset();
    sweep();
    EXPECT_EQ(shared_dictionary().size(), before + model.size());
    EXPECT_TRUE(lists_exactly(list(SetView(result.get())), model));
    result.reset();
    sweep();
    EXPECT_EQ(shared_dictionary().size(), before);
  }
}

TEST(StringPool, ListpacksThatAreOnlySubtractedAddNothingToTheDictionary) {
  const MirroredSet large(padded_strings(0, 1000, 0));
  const MirroredSet small(padded_strings(950, 100, 0));
  sweep();
  const size_t before = shared_dictionary().size();
  Sink sink;
  Evaluation evaluation(pair_of(Operator::kDifference, large.view(), small.view()),
                        shared_dictionary(), sink);
  while (evaluation.step()) {
  }
  EXPECT_EQ(sink.count(), 950);
  EXPECT_EQ(shared_dictionary().size(), before);
}

}  // namespace
}  // namespace venn::test
