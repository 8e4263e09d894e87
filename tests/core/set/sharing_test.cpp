#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"

namespace venn::test {
namespace {

MirroredSet clone_of(const MirroredSet& source) {
  MirroredSet copy;
  copy.value = source.value->clone("copy");
  copy.model = source.model;
  return copy;
}

void dismantle(Value::Ptr value) {
  while (value->encoding() == Encoding::kHashtable && value->table().dismantle_some()) {
  }
}

class ClonesOfShape : public testing::TestWithParam<Shape> {};

INSTANTIATE_TEST_SUITE_P(, ClonesOfShape, testing::ValuesIn(kShapes),
                         [](const auto& test) { return name_of(test.param); });

TEST_P(ClonesOfShape, EachFollowsItsOwnModel) {
  Random random(1);
  std::array<MirroredSet, 3> sets;
  for (size_t round = 0; round < 80; ++round) {
    MirroredSet& set = sets.at(random.below(sets.size()));
    const size_t first = random.below(5000);
    const Names run = members_between(GetParam(), first, first + (size_t{1} << random.below(13)));
    if (const size_t action = random.below(4); action == 0) {
      MirroredSet copy = clone_of(sets.at(random.below(sets.size())));
      dismantle(std::exchange(set, std::move(copy)).value);
    } else {
      ASSERT_TRUE(action == 1 ? set.remove(run) : set.add(run));
    }
    ASSERT_TRUE(set.model.empty() || set.model.contains(text_of(set.view().pick(random))));
    if (round % 16 == 15) {
      ASSERT_TRUE(std::ranges::all_of(sets, &MirroredSet::agrees));
    }
  }
}

TEST_P(ClonesOfShape, AReadersViewsOutliveEveryWriteToTheOther) {
  MirroredSet written(members_between(GetParam(), 0, 4000));
  const MirroredSet pinned = clone_of(written);
  std::vector<Member> views;
  pinned.view().scan(0, SIZE_MAX, [&](Member member) { views.push_back(member); });

  written.add(members_between(GetParam(), 4000, 9000));
  written.remove(members_between(GetParam(), 0, 8990));
  dismantle(std::move(written.value));

  Names seen;
  pinned.view().scan(0, SIZE_MAX, [&](Member member) {
    EXPECT_EQ(member.identity(), views.at(seen.size()).identity());
    seen.push_back(text_of(views.at(seen.size())));
  });
  EXPECT_TRUE(lists_exactly(seen, pinned.model));
}

TEST(Clone, KeepsTheEncodingAndTheOwnersMarks) {
  const Value::Ptr text = Value::make("text", Encoding::kString, "payload");
  text->set_expires(true);
  text->set_stamp(42);
  const Value::Ptr copy = text->clone("copy");
  EXPECT_EQ(copy->label(), "copy");
  EXPECT_EQ(copy->payload(), "payload");
  EXPECT_EQ(copy->encoding(), Encoding::kString);
  EXPECT_TRUE(copy->expires());
  EXPECT_EQ(copy->stamp(), 42);
}

size_t segments_apart(const StringTable& one, const StringTable& other) {
  size_t apart = 0;
  uint64_t hash = 0;
  do {
    apart += &one.segment(hash) != &other.segment(hash) ? 1U : 0U;
    hash = (hash | range_mask(one.segment(hash).depth())) + 1;
  } while (hash != 0);
  return apart;
}

// Enough members for several pages, which then split and join under a copy.
TEST(Clone, AWriteCopiesOneSegmentOfATableOfManyPages) {
  constexpr size_t kSize = 600'000;
  const auto with_member = [](size_t index, const auto& use) {
    const std::string text = member_at(Shape::kShortStrings, index);
    return use(Hashed{fixed_hasher()(text), text});
  };
  StringTable table(fixed_hasher());
  const auto insert = [&](const Hashed& member) { return table.insert(member); };
  const auto erase = [&](const Hashed& member) { return table.erase(member); };
  for (size_t i = 0; i < kSize; ++i) ASSERT_TRUE(with_member(i, insert));

  const StringTable pinned = table;
  EXPECT_FALSE(with_member(1, insert));
  EXPECT_FALSE(with_member(kSize, erase));
  EXPECT_EQ(segments_apart(pinned, table), 0);
  EXPECT_TRUE(with_member(0, erase));
  EXPECT_EQ(segments_apart(pinned, table), 1);

  Random random(1);
  for (size_t i = 1; i < kSize - 1; ++i) {
    ASSERT_TRUE(with_member(i, erase));
    if (i % 1000 != 0) continue;
    const std::string_view picked = table.pick(random);
    ASSERT_TRUE(table.contains({fixed_hasher()(picked), picked}));
  }
  EXPECT_LT(table.memory_usage(), 1024);
  const auto is_pinned = [&](const Hashed& member) { return pinned.contains(member); };
  for (size_t i = 0; i < kSize; ++i) ASSERT_TRUE(with_member(i, is_pinned));
}

}  // namespace
}  // namespace venn::test
