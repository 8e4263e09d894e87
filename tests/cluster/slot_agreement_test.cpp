#include "venn/cluster/slot_agreement.h"

#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

namespace venn::cluster {
namespace {

constexpr std::array<std::string_view, 3> kShards = {"a", "b", "c"};

// From any records at all, and in any order of asking.
TEST(SlotAgreement, PrimariesComeToAgreeAndThenStayPut) {
  for (uint32_t seed = 0; seed < 5000; ++seed) {
    std::mt19937 random(seed);
    std::array<SlotRecord, 3> records;
    std::array<bool, 3> holds_keys{};
    for (size_t node = 0; node < 3; ++node) {
      SlotRecord& record = records.at(node);
      record.owner = kShards.at(random() % 3);
      record.epoch = static_cast<int64_t>(random() % 3);
      holds_keys.at(node) = random() % 2 == 0;
      if (record.owner == kShards.at(node) && random() % 2 == 0)
        record.leaving_for = kShards.at((node + 1 + (random() % 2)) % 3);
    }
    const auto ask = [&](size_t asker, size_t other) {
      records.at(asker) =
          reconcile({kShards.at(asker), records.at(asker), (seed >> asker) % 2 == 0},
                    {kShards.at(other), records.at(other)}, holds_keys.at(asker));
    };
    const auto ask_at_random = [&] {
      for (int step = 0; step < 100; ++step) {
        const size_t asker = random() % 3;
        ask(asker, (asker + 1 + (random() % 2)) % 3);
      }
    };
    ask_at_random();
    const auto agreed = records;
    ask_at_random();
    ASSERT_EQ(records, agreed) << seed;
    ASSERT_EQ(std::ranges::count(records, records[0].owner, &SlotRecord::owner), 3) << seed;
  }
}

TEST(SlotAgreement, OfTwoThatRedirectToEachOtherTheOneWithKeysGetsTheSlot) {
  const SlotRecord at_a{"b", "", ""};
  const SlotRecord at_b{"a", "", ""};
  EXPECT_EQ(reconcile({"a", at_a}, {"b", at_b}, true), (SlotRecord{"a", "", "", 1}));
  EXPECT_EQ(reconcile({"a", at_a}, {"b", at_b}, false), (SlotRecord{"b", "", "", 1}));
  EXPECT_EQ(reconcile({"b", at_b}, {"a", at_a}, true), at_b);
}

}  // namespace
}  // namespace venn::cluster
