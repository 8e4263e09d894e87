#include "venn/core/set/sorted/sorted_set.h"

#include <map>
#include <set>

#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"
#include "venn/core/set/value_types.h"

namespace venn::test {
namespace {

using ScoredText = std::pair<double, std::string>;

// Every change goes to a sorted set and to a model.
struct MirroredScores {
  MirroredScores clone() const { return {value->clone("copy"), scores}; }
  SortedSetView view() const { return SortedSetView(value.get()); }
  SortedSet edit() { return {value, default_context()}; }

  std::vector<ScoredText> in_order() const {
    std::vector<ScoredText> all;
    all.reserve(scores.size());
    for (const auto& [member, score] : scores) all.emplace_back(score, member);
    std::ranges::sort(all);
    return all;
  }

  std::vector<ScoredText> visited(Ranks ranks, bool descends) const {
    std::vector<ScoredText> all;
    view().visit(ranks, descends,
                 [&](auto member, double score) { all.emplace_back(score, member); });
    if (descends) std::ranges::reverse(all);
    return all;
  }

  void change_some(Shape shape, Random& random) {
    const size_t first = random.below(6000);
    const size_t action = random.below(5);
    if (action == 0) {
      remove_ranks(Ranks{0, scores.size()}.take(first, false).take(random.below(3000), true));
      return;
    }
    const size_t distinct_scores = size_t{1} << (4 * random.below(4));
    for (const std::string& member :
         members_between(shape, first, first + (size_t{1} << random.below(13)))) {
      const double score = (static_cast<double>(random.below(distinct_scores)) / 4) - 2;
      ASSERT_EQ(
          action == 1 ? edit().remove(member) : edit().assign(member, score),
          action == 1 ? scores.erase(member) == 1 : scores.insert_or_assign(member, score).second);
    }
  }

  void remove_ranks(Ranks ranks) {
    const std::vector<ScoredText> all = in_order();
    for (size_t i = 0; i < ranks.count; ++i) scores.erase(all[ranks.first + i].second);
    edit().remove(ranks);
  }

  void expect_agreement(Random& random) const {
    const std::vector<ScoredText> all = in_order();
    ASSERT_EQ(view().size(), all.size());
    ASSERT_TRUE(visited({0, all.size()}, random.below(2) == 0) == all);
    std::map<std::string, double> scanned;
    const auto note = [&](std::string_view member, double score) {
      scanned.emplace(member, score);
    };
    for (uint64_t cursor = 0; (cursor = view().scan(cursor, 100, note)) != 0;) {
    }
    ASSERT_TRUE(scanned == scores);
    for (size_t rank = 0; rank < all.size(); rank += 1 + random.below(100)) {
      const auto& [score, member] = all[rank];
      ASSERT_EQ(view().score_of(member), score);
      ASSERT_TRUE(view().members().contains(member));
      ASSERT_EQ(view().count_before(score, member), rank);
      const auto tied = std::ranges::equal_range(all, score, {}, &ScoredText::first);
      ASSERT_EQ(view().count_below(score, false), tied.begin() - all.begin());
      ASSERT_EQ(view().count_below(score, true), tied.end() - all.begin());
    }
  }

  Value::Ptr value = SortedSet::make_empty("scores");
  std::map<std::string, double> scores = {};
};

class ScoresOfShape : public testing::TestWithParam<Shape> {};

INSTANTIATE_TEST_SUITE_P(, ScoresOfShape, testing::ValuesIn(kShapes),
                         [](const auto& test) { return name_of(test.param); });

TEST_P(ScoresOfShape, EachCloneFollowsItsOwnModel) {
  Random random(1);
  std::array<MirroredScores, 2> sets;
  for (size_t round = 0; round < 60; ++round) {
    MirroredScores& set = sets.at(random.below(sets.size()));
    if (random.below(8) == 0) {
      const Value::Ptr old = std::exchange(set, sets.at(random.below(sets.size())).clone()).value;
      while (old->has_pieces() && old->dismantle_some()) {
      }
      sweep();
    }
    set.change_some(GetParam(), random);
    if (round % 4 == 0) sets.at(round / 4 % 2).expect_agreement(random);
  }
}

TEST_P(ScoresOfShape, ItGrowsThroughEachEncodingAndShrinksToNothing) {
  Random random(2);
  MirroredScores set;
  for (const std::string& member : members_between(GetParam(), 0, 20'000)) {
    const double score =
        std::ldexp(static_cast<double>(random.below(9)) - 4, static_cast<int>(random.below(40)));
    set.edit().assign(member, score);
    set.scores.emplace(member, score);
    if (set.scores.size() % 64 == 0 && set.scores.size() < 200) set.expect_agreement(random);
  }
  while (!set.scores.empty()) {
    const size_t size = set.scores.size();
    set.remove_ranks({random.below(1 + (size / 4)), (size / 2) + 1 - (size / 8)});
    set.edit().compact();
    set.expect_agreement(random);
  }
  EXPECT_EQ(encoding_name(*set.value), "listpack");
}

TEST(SortedSet, TiesAreInTheOrderOfTheirBytes) {
  MirroredScores set;
  set.edit().prepare_for(1000);
  for (const char* member : {"9", "10", "-1", "a", "1x", "\xff", ""}) set.edit().assign(member, 0);
  Names order;
  for (const auto& [score, member] : set.visited({0, 7}, false)) order.push_back(member);
  EXPECT_EQ(order, (Names{"", "-1", "10", "1x", "9", "a", "\xff"}));
  EXPECT_EQ(set.view().count_below("1x", false), 3);
  EXPECT_EQ(set.view().count_below("1x", true), 4);
}

}  // namespace
}  // namespace venn::test
