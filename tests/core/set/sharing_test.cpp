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
  sweep();
  const MirroredSet reusing(members_between(GetParam(), 9000, 12'000));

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

}  // namespace
}  // namespace venn::test
