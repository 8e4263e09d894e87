#include "venn/core/ids/ref_counts.h"

#include <set>

#include <gtest/gtest.h>

#include "core/ids/id_shapes.h"

namespace venn::test {
namespace {

class CountedTables : public OnEachInstructionSet {
 protected:
  static constexpr size_t kIds = 3 * kChunkSize;

  // Runs, arrays, bitmaps or lists, as the step and the count fall.
  std::vector<uint64_t> some_ids() {
    const size_t step = size_t{1} << (2 * random.below(8));
    std::vector<uint64_t> ids;
    const size_t count = size_t{1} << random.below(16);
    for (uint64_t id = random.below(kIds); id < kIds && ids.size() < count;
         id += 1 + random.below(step))
      ids.push_back(id);
    return ids;
  }

  // No leaf may be shared among the tables.
  void expect_counts(std::span<const IdTable> tables) {
    std::vector<size_t> expected(kIds);
    for (const IdTable& table : tables)
      table.visit_from(0, [&](uint64_t id) { return ++expected[id] != 0; });
    std::set<size_t> suspects;
    while (counts.suspects() != 0) suspects.insert(counts.take_suspect());
    for (uint64_t id = 0; id < kIds; ++id) {
      ASSERT_EQ(counts.count_of(id), expected[id]) << id;
      ASSERT_EQ((counts.held_in(id / 64) >> (id % 64)) & 1, expected[id] != 0);
      ASSERT_TRUE(expected[id] != 0 || before[id] == 0 || suspects.contains(id / 64)) << id;
    }
    before = expected;
  }

  RefCounts counts;
  std::vector<size_t> before = std::vector<size_t>(kIds);
};

INSTANTIATE_TEST_SUITE_P(, CountedTables, testing::ValuesIn(supported_vector_kernels()),
                         OnEachInstructionSet::name);

TEST_P(CountedTables, HoldOneReferenceToEachIdWhateverTheirLeavesGoThrough) {
  IdTable(counts).insert(kIds - 1);  // so that every chunk has counts
  std::vector<IdTable> tables(6, IdTable(counts));
  for (size_t round = 1; round <= 300 && !HasFailure(); ++round) {
    IdTable& table = tables[random.below(tables.size())];
    std::optional<IdTable> snapshot;
    if (round % 3 == 0) snapshot = table;
    std::vector<uint64_t> ids = some_ids();
    const size_t action = random.below(10);
    if (action == 0) table = IdTable(counts);
    if (action < 4) table.insert_all(ids);
    for (const uint64_t id : action < 4 ? Ids() : Ids(ids))
      action < 7 ? table.insert(id) : table.erase(id);
    while (snapshot && snapshot->dismantle_some()) {
    }
    if (round % 30 == 0) expect_counts(tables);
  }
  tables.clear();
  expect_counts(tables);
  EXPECT_LT(counts.memory_usage(), kBitmapBytes);
}

}  // namespace
}  // namespace venn::test
