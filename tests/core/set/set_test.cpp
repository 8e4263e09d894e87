#include <cmath>
#include <map>

#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"
#include "venn/core/set/sampler.h"

namespace venn::test {
namespace {

using enum Encoding;

constexpr SetLimits kAlwaysHashtable{0, 0, 0};

class SetOfShape : public testing::TestWithParam<Shape> {
 protected:
  static Names members(size_t first, size_t end) { return members_between(GetParam(), first, end); }

  Names random_members(size_t count, size_t universe) {
    Names drawn;
    while (drawn.size() < count) drawn.push_back(member_at(GetParam(), random.below(universe)));
    return drawn;
  }

  // Adds with the given odds out of ten and otherwise removes, checking every answer.
  void churn(MirroredSet& set, size_t rounds, size_t universe, size_t batch, size_t odds) {
    for (size_t round = 0; round < rounds; ++round) {
      const Names changed = random_members(1 + random.below(batch), universe);
      ASSERT_TRUE(random.below(10) < odds ? set.add(changed) : set.remove(changed));
      const Names asked = random_members(1 + random.below(3), universe);
      auto next = asked.begin();
      set.view().contains_each(
          views_of(asked), [&](bool present) { EXPECT_EQ(present, set.model.contains(*next++)); });
      ASSERT_EQ(next, asked.end());
      ASSERT_TRUE(set.model.empty() || set.model.contains(text_of(set.view().pick(random))));
    }
    ASSERT_TRUE(set.agrees());
  }

  Random random{1};
};

INSTANTIATE_TEST_SUITE_P(, SetOfShape, testing::ValuesIn(kShapes),
                         [](const auto& test) { return name_of(test.param); });

TEST_P(SetOfShape, FollowsTheModelAcrossThresholds) {
  for (const SetLimits& limits : {SetLimits{}, kAlwaysHashtable, SetLimits{4, 8, 16},
                                  SetLimits{8, 4, 200}, SetLimits{0, 1000, 1000}}) {
    for (const size_t universe : {6U, 100U, 800U}) {
      MirroredSet set(limits);
      churn(set, universe / 3, universe, 5, 9);
      churn(set, universe / 3, universe, 5, 2);
      set.edit().compact();
      ASSERT_TRUE(set.agrees());
      ASSERT_EQ(set.value->label(), "label");
    }
  }
}

TEST_P(SetOfShape, FollowsTheModelThroughSplitsAndMerges) {
  MirroredSet set;
  churn(set, 400, 10'000, 80, 9);
  churn(set, 900, 10'000, 80, 0);
  churn(set, 100, 10'000, 80, 9);
  EXPECT_TRUE(set.remove(list(set.view())));
  EXPECT_TRUE(set.agrees());
  churn(set, 20, 10'000, 80, 9);
}

// A scan's output crowds one corner of the table that it is added to.
TEST_P(SetOfShape, TakesMembersInScanOrderOrItsReverse) {
  Names ordered = list(MirroredSet(members(0, 6000)).view());
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_TRUE(MirroredSet(ordered).agrees());
    std::ranges::reverse(ordered);
  }
}

TEST_P(SetOfShape, ScanOfAnUnchangedSetVisitsEachMemberOnceInSmallPages) {
  const MirroredSet set(members(0, 4000));
  for (const size_t count : {1U, 10U, 700U}) {
    Names seen;
    uint64_t cursor = 0;
    do {
      const size_t before = seen.size();
      cursor = set.view().scan(cursor, count, [&](Member each) { seen.push_back(text_of(each)); });
      // Neighbouring ids past 2^55 have too few cursors between them to stop everywhere.
      const bool is_coarse = GetParam() == Shape::kExtremeIds || GetParam() == Shape::kMixed;
      ASSERT_LE(seen.size() - before, (2 * count) + (is_coarse ? 512 : 8));
      // Clients keep cursors in signed integers, or even in doubles.
      ASSERT_LT(cursor, uint64_t{1} << (is_coarse ? 63 : 53));
    } while (cursor != 0);
    EXPECT_TRUE(lists_exactly(seen, set.model));
  }
}

TEST_P(SetOfShape, ScanVisitsEveryLastingMemberThroughGrowthAndShrinkage) {
  const Names lasting = members(0, 600);
  const Names passing = members(600, 6000);
  for (const size_t period : {2U, 9U}) {
    MirroredSet set(lasting);
    Model unseen = set.model;
    uint64_t cursor = 0;
    size_t pages = 0;
    do {
      cursor = set.view().scan(cursor, 250, [&](Member each) { unseen.erase(text_of(each)); });
      if (pages % period == 0) set.edit().add_all(views_of(passing));
      if (++pages % period == 0) set.edit().remove_all(views_of(passing));
    } while (cursor != 0);
    EXPECT_EQ(unseen.size(), 0);
  }
}

TEST_P(SetOfShape, ScanCanRemoveWhatItVisits) {
  MirroredSet set(members(0, 5000));
  uint64_t cursor = 0;
  do {
    Names page;
    cursor = set.view().scan(cursor, 50, [&](Member each) { page.push_back(text_of(each)); });
    ASSERT_TRUE(set.remove(page));
  } while (cursor != 0);
  EXPECT_TRUE(set.view().empty());
}

TEST_P(SetOfShape, ScanFromAnyCursorVisitsOnlyMembersAndEnds) {
  const MirroredSet set(members(0, 1500));
  for (unsigned shift = 0; shift < 64; shift += 3) {
    size_t visited = 0;
    for (uint64_t cursor = random() >> shift; cursor != 0;) {
      cursor = set.view().scan(cursor, 400, [&](Member each) {
        visited += set.view().contains(text_of(each)) ? 1U : set.model.size();
      });
      ASSERT_LE(visited, set.model.size());
    }
  }
}

TEST_P(SetOfShape, GivesMemoryBackAsItShrinks) {
  MirroredSet set(kAlwaysHashtable);
  const Names all = members(0, 20'000);
  set.edit().add_all(views_of(all));
  const size_t full = std::max<size_t>(set.value->memory_usage(), 32'000);
  Names kept;
  for (size_t i = 0; i < all.size(); ++i) {
    i % 101 == 0 ? kept.push_back(all[i]) : static_cast<void>(set.edit().remove(all[i]));
  }
  sweep();
  // What is left is too scattered to pack.
  EXPECT_LT(set.value->memory_usage(), full / 8);
  set.edit().remove_all(views_of(kept));
  EXPECT_LT(set.value->memory_usage(), 512);
}

// Pearson's test, five standard deviations either way: draws that are too even fail as well.
template <typename Draw>
void expect_uniform(size_t outcomes, size_t draws_each, Draw draw) {
  std::map<decltype(draw()), size_t> tally;
  for (size_t i = 0; i < outcomes * draws_each; ++i) ++tally[draw()];
  ASSERT_EQ(tally.size(), outcomes);
  const auto expected = static_cast<double>(draws_each);
  double chi_square = 0;
  for (const auto& [outcome, count] : tally)
    chi_square += std::pow(static_cast<double>(count) - expected, 2) / expected;
  const auto freedom = static_cast<double>(outcomes - 1);
  EXPECT_NEAR(chi_square, freedom, 5 * std::sqrt(2 * freedom));
}

TEST_P(SetOfShape, PickIsUniformEvenAfterMostIsRemoved) {
  MirroredSet set;
  const auto expect_uniform_picks = [&](size_t draws_each) {
    expect_uniform(set.model.size(), draws_each, [&] {
      const Member member = set.view().pick(random);
      return std::pair(member.is_number(), member.identity());
    });
  };
  set.add(members(0, 50));
  expect_uniform_picks(200);
  set.add(members(50, 2500));
  expect_uniform_picks(20);

  // Leaves one end of the table full and the rest nearly empty.
  const Names ordered = list(set.view());
  for (size_t i = 300; i < ordered.size(); ++i) {
    if (i % 50 != 0) set.remove({ordered[i]});
  }
  expect_uniform_picks(100);
}

Names draw_lots(SetView set, size_t count, Random& random) {
  Sampler sampler(set, count, random);
  while (!sampler.prepare_some()) {
  }
  Names drawn;
  while (drawn.size() < count) drawn.push_back(text_of(sampler.draw()));
  return drawn;
}

TEST_P(SetOfShape, SamplerDrawsDistinctMembers) {
  const MirroredSet set(members(0, 3000));
  for (const size_t count : {1U, 180U, 200U, 3000U}) {
    Names drawn = draw_lots(set.view(), count, random);
    std::ranges::sort(drawn);
    EXPECT_TRUE(std::ranges::includes(set.model, drawn)) << count;
  }
}

TEST(Sampler, EveryOrderedPairIsEquallyLikely) {
  Random random(1);
  // The smaller set is shuffled, and the larger is drawn from with repeats thrown back.
  for (const size_t size : {12U, 32U}) {
    MirroredSet set(kAlwaysHashtable);
    set.add(members_between(Shape::kDenseIds, 0, size / 2));
    set.add(members_between(Shape::kShortStrings, 0, size / 2));
    expect_uniform(size * (size - 1), 20, [&] { return draw_lots(set.view(), 2, random); });
  }
}

TEST(Scan, SurvivesAStringJoiningAnIdSetAndAReEncoding) {
  for (const bool compacts : {false, true}) {
    MirroredSet set(members_between(Shape::kDenseIds, 0, 600));
    set.remove(members_between(Shape::kDenseIds, 100, 600));
    Model unseen = set.model;
    const auto visit = [&](Member each) { unseen.erase(text_of(each)); };
    uint64_t cursor = set.view().scan(0, 10, visit);
    ASSERT_NE(cursor, 0);
    set.add({"string"});
    if (compacts) set.edit().compact();
    ASSERT_EQ(set.encoding(), compacts ? kListpack : kHashtable);
    while (cursor != 0) cursor = set.view().scan(cursor, 10, visit);
    EXPECT_EQ(unseen.size(), 0);
  }
}

Names some_ids(size_t count) { return members_between(Shape::kDenseIds, 0, count); }
Names some_strings(size_t count) { return members_between(Shape::kShortStrings, 0, count); }

Encoding encoding_after(const std::vector<Names>& additions) {
  MirroredSet set;
  for (const Names& members : additions) EXPECT_TRUE(set.add(members));
  EXPECT_TRUE(set.agrees());
  return set.encoding();
}

TEST(Encoding, OfANewSetFollowsItsFirstMemberAndTheArgumentCount) {
  EXPECT_EQ(encoding_after({some_ids(512)}), kIntset);
  EXPECT_EQ(encoding_after({some_ids(513)}), kHashtable);
  EXPECT_EQ(encoding_after({some_strings(128)}), kListpack);
  EXPECT_EQ(encoding_after({some_strings(129)}), kHashtable);
  EXPECT_EQ(encoding_after({Names(513, "1")}), kHashtable);
  EXPECT_EQ(encoding_after({Names(129, "a")}), kHashtable);
  for (const char* text : {"+1", "01", "-0", " 1", "", "9223372036854775808"})
    EXPECT_EQ(encoding_after({{text}}), kListpack) << text;
}

TEST(Encoding, ChangesAtEachThreshold) {
  EXPECT_EQ(encoding_after({some_ids(512), some_ids(1)}), kIntset);
  EXPECT_EQ(encoding_after({some_ids(512), {"1"}}), kHashtable);
  EXPECT_EQ(encoding_after({{"1"}, Names(513, "1")}), kHashtable);
  EXPECT_EQ(encoding_after({some_ids(127), {"a"}}), kListpack);
  EXPECT_EQ(encoding_after({some_ids(128), {"a"}}), kHashtable);
  EXPECT_EQ(encoding_after({some_strings(128), some_strings(1)}), kListpack);
  EXPECT_EQ(encoding_after({some_strings(128), {"1"}}), kHashtable);
  for (const char* first : {"1", "a"}) {
    EXPECT_EQ(encoding_after({{first}, {std::string(64, 'x')}}), kListpack);
    EXPECT_EQ(encoding_after({{first}, {std::string(65, 'x')}}), kHashtable);
  }
}

TEST(Encoding, GoesBackOnlyWhenCompacted) {
  MirroredSet set(some_strings(200));
  set.add({"7"});
  set.remove(some_strings(200));
  EXPECT_EQ(set.encoding(), kHashtable);
  set.edit().compact();
  EXPECT_EQ(set.encoding(), kIntset);
}

TEST(Encoding, FollowsThresholdsChangedAtRunTimeAndKeepsTheOwnersMarks) {
  MirroredSet set(some_ids(10));
  set.value->set_expires(true);
  set.value->set_stamp(42);
  set.limits.intset_entries = 5;
  set.add({"1"});
  EXPECT_EQ(set.encoding(), kHashtable);
  EXPECT_TRUE(set.value->expires());
  EXPECT_EQ(set.value->stamp(), 42);
}

TEST(Encoding, AnIntsetListsAscendingAndAListpackByArrival) {
  EXPECT_EQ(list(MirroredSet(Names{"5", "70000", "-9223372036854775808", "-3"}).view()),
            (Names{"-9223372036854775808", "-3", "5", "70000"}));
  EXPECT_EQ(list(MirroredSet(Names{"5", "2", "z", "1", "a"}).view()),
            (Names{"2", "5", "z", "1", "a"}));
}

TEST(Value, KeepsItsMembersUnderANewLabel) {
  for (const size_t size : {3U, 300U}) {
    MirroredSet set(some_strings(size));
    Value::relabel(set.value, std::string(300, 'k'));
    EXPECT_EQ(set.value->label(), std::string(300, 'k'));
    EXPECT_TRUE(set.agrees());
  }
}

}  // namespace
}  // namespace venn::test
