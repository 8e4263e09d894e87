#include <map>

#include <gtest/gtest.h>

#include "venn/core/set/set.h"

namespace venn::test {
namespace {

using DeadlineModel = std::map<std::string, int64_t>;

class SetWithDeadlines : public testing::Test {
 protected:
  struct Mirrored {
    Value::Ptr value = Set::make_empty("key");
    DeadlineModel model;
  };

  void change(Mirrored& mirrored, const std::string& member, int64_t time) {
    Set set(mirrored.value, context);
    const size_t action = random.below(8);
    if (action == 0) {
      EXPECT_EQ(set.remove(member), mirrored.model.erase(member) == 1);
    } else if (action == 1) {
      EXPECT_EQ(set.add(member), mirrored.model.emplace(member, kForever).second);
    } else {
      set.assign(member, mirrored.model[member] = action == 2 ? kForever : time);
    }
  }

  void expire(Mirrored& mirrored, int64_t now, size_t most) {
    const auto is_due = [&](const auto& entry) { return entry.second <= now; };
    const auto due = static_cast<size_t>(std::ranges::count_if(mirrored.model, is_due));
    const auto removed = Set(mirrored.value, context).remove_due(now, most);
    EXPECT_EQ(removed.size(), std::min(due, most));
    for (const std::string& member : removed) {
      EXPECT_LE(mirrored.model.at(member), now);
      mirrored.model.erase(member);
    }
  }

  static void expect_agreement(const Mirrored& mirrored) {
    const SetView set(mirrored.value.get());
    ASSERT_EQ(set.size(), mirrored.model.size());
    int64_t earliest = kForever;
    int64_t latest = 0;
    for (const auto& [member, deadline] : mirrored.model) {
      ASSERT_EQ(set.deadline_of(member), deadline) << member;
      earliest = std::min(earliest, deadline);
      latest = std::max(latest, deadline);
    }
    ASSERT_EQ(set.has_deadlines(), earliest != kForever);
    if (earliest == kForever) return;
    EXPECT_EQ(set.first_deadline(), earliest);
    EXPECT_EQ(set.last_deadline(), latest);
  }

  void grow_and_shrink(const std::string& prefix) {
    std::array<Mirrored, 2> sets;
    for (int round = 0; round < 12 && !HasFailure(); ++round) {
      Mirrored& set = sets[0];
      // The first round makes a tree of three levels.
      for (int count = round == 0 ? 40'000 : 1000; count > 0; --count)
        change(set, prefix + std::to_string(random.below(40'000)), time_within(1000));
      if (round % 4 == 0) {
        while (round != 0 && sets[1].value->dismantle_some()) {
        }
        sets[1] = {set.value->clone("copy"), set.model};
      }
      expire(set, round == 11 ? kLastDeadline : time_within(1000), round % 2 == 0 ? 300 : SIZE_MAX);
      if (round % 4 == 3) std::ranges::for_each(sets, expect_agreement);
    }
  }

  int64_t time_within(uint64_t span) {
    return kLastDeadline - static_cast<int64_t>(random.below(span));
  }

  Random random{1};
  Hasher hasher = Hasher::from(random);
  SetLimits limits;
  Dictionary dictionary{hasher};
  SetContext context{hasher, limits, dictionary};
};

TEST_F(SetWithDeadlines, ASmallOneIsOneAllocationAndKeepsThemAsItsEncodingChanges) {
  for (const int64_t most : {20, 128, 1000}) {
    limits.listpack_entries = most;
    Mirrored set;
    for (size_t round = 0; round < 3000 && !HasFailure(); ++round) {
      const std::string prefix = round < 30 || random.below(2) == 0 ? "" : "n";
      change(set, prefix + std::to_string(random.below(5 + (round / 10))), time_within(1000));
      ASSERT_TRUE(round > 50 || !set.value->has_pieces());
      if (round % 50 != 49) continue;
      expect_agreement(set);
      expire(set, time_within(1000), round % 1000 == 999 ? SIZE_MAX : 2);
      set.value = set.value->clone("copy");
      Set(set.value, context).compact();
      EXPECT_TRUE(set.model.size() > 20 || !set.value->has_pieces());
      expect_agreement(set);
    }
  }
}

TEST_F(SetWithDeadlines, ANumberThatIsUsedAgainBringsNoDeadlineAlong) {
  limits.listpack_entries = 0;
  Mirrored set;
  for (int round = 0; round < 4000 && !HasFailure(); ++round) {
    change(set, "n" + std::to_string(random.below(10)), time_within(10));
    dictionary.sweep_some();
    if (round % 5 == 0) expire(set, time_within(10), 2);
    expect_agreement(set);
  }
}

TEST_F(SetWithDeadlines, ClonesFollowTheirOwnModelsAsTheyGrowAndShrink) {
  grow_and_shrink("");
  grow_and_shrink("user:");
}

TEST_F(SetWithDeadlines, TheLastOneTakesItsMemoryAlong) {
  Value::Ptr value = Set::make_empty("key");
  Set set(value, context);
  for (int number = 0; number < 1000; ++number) set.add("user:" + std::to_string(number));
  const size_t plain = value->memory_usage();
  set.assign("user:1", 5);
  EXPECT_GT(value->memory_usage(), plain);
  set.assign("user:1", kForever);
  EXPECT_EQ(value->payload().size(), sizeof(void*));
  EXPECT_LE(value->memory_usage(), plain + 16);  // an allocator may not shrink a block
}

}  // namespace
}  // namespace venn::test
