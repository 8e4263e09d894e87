#include <gtest/gtest.h>

#include "core/algebra/algebra_model.h"
#include "venn/core/algebra/expression_parser.h"
#include "venn/core/algebra/ranking.h"

namespace venn::test {
namespace {

// Each chunk is a bitmap, an array, runs, a few ids or absent.
MirroredSet patchwork(Random& random) {
  Names members;
  for (int64_t start = -131072; start < 131072; start += 65536) {
    const auto [count, length] =
        std::array<std::pair<int, int64_t>, 6>{
            {{0, 1}, {3, 1}, {30, 1}, {400, 1}, {4500, 1}, {3, 150}}}
            .at(random.below(6));
    for (int i = 0; i < count; ++i) {
      const auto offset = static_cast<int64_t>(random.below(count > 1000 ? 9362 : 500) * 7);
      for (int64_t id = start + offset; id < start + offset + length; ++id)
        members.push_back(std::to_string(id));
    }
  }
  return MirroredSet(members);
}

std::vector<MirroredSet> drawn_sets(Shape shape, size_t count, size_t most, Random& random) {
  std::vector<MirroredSet> sets(count);
  for (MirroredSet& set : sets) {
    for (size_t draws = most >> random.below(9); draws > 0; --draws)
      set.add({member_at(shape, random.below(most))});
  }
  return sets;
}

std::vector<SetView> views_of_sets(std::span<const MirroredSet> sets) {
  std::vector<SetView> views(sets.size());
  std::ranges::transform(sets, views.begin(), &MirroredSet::view);
  return views;
}

// Of the first set's members, by the others.
bool ranking_agrees(std::span<const MirroredSet> sets, size_t limit) {
  std::vector<std::tuple<int64_t, bool, int64_t, std::string_view>> expected;
  for (const std::string& member : sets[0].model) {
    const auto holds = [&](const MirroredSet& set) { return set.model.contains(member); };
    const auto number = parse_integer(member);
    expected.emplace_back(-std::ranges::count_if(sets.subspan(1), holds), !number,
                          number.value_or(0), member);
  }
  std::ranges::sort(expected);
  expected.resize(std::min(limit, expected.size()));
  Ranking ranking(sets[0].view(), views_of_sets(sets.subspan(1)), limit, shared_dictionary());
  while (ranking.step()) {
  }
  return ranking.size() == expected.size() && std::ranges::all_of(expected, [&](const auto& row) {
           const auto [count, member] = ranking.next();
           return member == std::get<3>(row) && static_cast<int64_t>(count) == -std::get<0>(row);
         });
}

void check_counts(std::span<const MirroredSet> sets, Random& random) {
  const std::string all = "k1..k" + std::to_string(sets.size()) + ')';
  for (const std::string& text : {"atleast(2," + all, "exactly(1," + all, "k1 & exactly(3," + all,
                                  "atleast(" + std::to_string(sets.size() / 2) + ',' + all}) {
    const Expression expression = parse_expression(text, views_of_sets(sets));
    EXPECT_EQ(first_wrong_result(expression, sets, 1 + random.below(3000)), "") << text;
  }
  for (const size_t limit : {size_t{1}, size_t{300}, SIZE_MAX})
    EXPECT_TRUE(ranking_agrees(sets, limit)) << limit;
}

TEST(Counting, FollowsTheModelWhereChunksVaryInForm) {
  Random random(1);
  for (const size_t count : {4U, 7U}) {
    std::vector<MirroredSet> sets;
    while (sets.size() < count) sets.push_back(patchwork(random));
    check_counts(sets, random);
  }
}

TEST(Counting, FollowsTheModelForEveryShapeAndSkew) {
  Random random(1);
  for (const Shape shape : kShapes) {
    SCOPED_TRACE(name_of(shape));
    check_counts(drawn_sets(shape, 9, 3000, random), random);
    check_counts(drawn_sets(shape, 150, 300, random), random);
  }
}

TEST(Counting, FollowsTheModelForPartsTooWideToNest) {
  Random random(1);
  std::vector<MirroredSet> sets = drawn_sets(Shape::kMixed, 20, 400, random);
  for (MirroredSet& set : sets) set.add({"1", "common"});
  std::string wide = "k2..k20";
  while (wide.size() < 640) wide += ",k2..k20";
  for (const std::string& text :
       {"k1 - any(" + wide + ')', "any(" + wide + ") ^ k1", "k1 & (k2 - all(" + wide + "))"}) {
    const Expression expression = parse_expression(text, views_of_sets(sets));
    EXPECT_EQ(first_wrong_result(expression, sets, 10), "") << text.substr(0, 20);
  }
}

TEST(Counting, WorkIsSlicedAndFollowsWhatMatters) {
  const MirroredSet large(members_between(Shape::kWideIds, 0, 60'000));
  const MirroredSet small(members_between(Shape::kWideIds, 0, 200));
  const auto steps = [&](std::string_view text, size_t limit = SIZE_MAX, const Route& route = {}) {
    VisitingSink sink(limit, [](std::string_view) {}, route);
    const std::array sets = {small.view(), large.view(), large.view(), large.view()};
    Evaluation evaluation(parse_expression(text, sets), shared_dictionary(), sink);
    return run_to_end(evaluation);
  };
  EXPECT_GE(steps("atleast(2, k2..k4)"), 100);
  EXPECT_LE(steps("atleast(2, k2..k4)", 10), 30);
  EXPECT_LE(steps("k1 & atleast(2, k2..k4)"), 30);
  EXPECT_LE(steps("atleast(3, k1, k1, k2, k3)"), 30);
  for (const bool descends : {false, true})
    EXPECT_LE(steps("k2 | k3", 100, Route::of_integers(descends, 0).value_or(Route())), 4);
}

}  // namespace
}  // namespace venn::test
