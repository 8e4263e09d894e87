#include <gtest/gtest.h>

#include "core/algebra/algebra_model.h"
#include "core/ids/id_shapes.h"
#include "venn/core/algebra/string_kernels.h"

namespace venn::test {
namespace {

// Lengths on both sides of each vector's width, of the arena's limit and of the one-byte length.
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

// The sizes give segments of one depth, of depths that tags can bridge, and of those that they
// cannot.
TEST_P(StringAlgebra, FollowsTheModelForSegmentsOfAnyTwoDepths) {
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

// A computed set's segments can be oversized or shared, and are then inputs and are written to.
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

// The greatest tag is the one that an empty slot has too.
TEST_P(StringAlgebra, TellsApartMembersWithOneTagAtEitherEnd) {
  Names crowd;
  for (size_t i = 0; crowd.size() < 12; ++i) {
    const std::string member = "#" + std::to_string(i);
    const uint16_t tag = tag_at(fixed_hasher()(member), 0);
    if (tag == 0 || tag == UINT16_MAX) crowd.push_back(member);
  }
  for (const size_t taken : {0U, 1U, 7U}) {
    std::array sets = {MirroredSet(padded_strings(0, 400, 3)),
                       MirroredSet(padded_strings(200, 500, 3))};
    sets[0].add({crowd.begin() + 3, crowd.end()});
    sets[1].add({crowd.begin(), crowd.begin() + static_cast<ptrdiff_t>(taken)});
    for (const Operator op : kOperators)
      EXPECT_EQ(first_wrong_result(pair_of(op, sets[0].view(), sets[1].view()), sets, 9), "");
  }
}

TEST(StringKernels, AWindowMayCutThroughATag) {
  const MirroredSet set(padded_strings(0, 500, 0));
  const StringTable& table = set.value->table().strings();
  StringKernels::Scratch scratch;
  for (const std::string& member : set.model) {
    const uint64_t hash = fixed_hasher()(member);
    const StringBlock block = StringKernels::read(table, {hash, hash}, scratch);
    ASSERT_EQ(block.size(), 1);
    ASSERT_EQ(block.members.front().text(), member);
  }
}

TEST(StringKernels, AResultSharesTheSegmentsThatNothingChanged) {
  const MirroredSet large(padded_strings(0, 30'000, 0));
  MirroredSet small(SetLimits{0, 0, 0});
  small.add({"#7", "new"});
  const StringTable& input = large.value->table().strings();
  for (const Operator op : {Operator::kUnion, Operator::kDifference}) {
    const Value::Ptr result = stored_result(pair_of(op, large.view(), small.view()));
    const auto is_copied = [&](const std::string& member) {
      const uint64_t hash = fixed_hasher()(member);
      return &result->table().strings().segment(hash) != &input.segment(hash);
    };
    const auto copied = std::ranges::count_if(large.model, is_copied);
    EXPECT_GT(copied, 0);
    EXPECT_LE(copied, kSegmentLoad);
  }
}

}  // namespace
}  // namespace venn::test
