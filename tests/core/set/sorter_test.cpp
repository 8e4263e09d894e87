#include "venn/core/set/sorter.h"

#include <tuple>

#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"

namespace venn::test {
namespace {

using Weighed = std::tuple<double, std::optional<std::string>, std::string>;

// Few scores and texts, so that each field has ties to break.
std::vector<Weighed> weighed_members(size_t count, Random& random) {
  std::vector<Weighed> all;
  for (const std::string& member : members_between(Shape::kMixed, 0, count)) {
    std::optional<std::string> text;
    if (random.below(3) != 0) text.emplace(random.below(3), random.below(2) == 0 ? 'a' : '\xff');
    all.emplace_back(static_cast<double>(random.below(4)) - 1.5, text, member);
  }
  return all;
}

Names sorted_in_steps(const std::vector<Weighed>& all, const Sorter::Options& options) {
  Sorter sorter(options);
  for (const auto& [score, text, member] : all) sorter.add({score, text, std::string(member)});
  while (sorter.step()) {
  }
  Names members;
  while (members.size() < sorter.size()) members.emplace_back(sorter.next());
  return members;
}

Names sorted_plainly(std::vector<Weighed> all, const Sorter::Options& options) {
  std::ranges::sort(all);
  if (options.descends) std::ranges::reverse(all);
  Names members;
  for (size_t i = options.offset; i < all.size() && members.size() < options.count; ++i)
    members.push_back(std::get<2>(all[i]));
  return members;
}

TEST(Sorter, AgreesWithAPlainSortForEveryLimit) {
  Random random(1);
  const auto limits = std::to_array<std::pair<size_t, size_t>>({{0, SIZE_MAX},
                                                                {0, 0},
                                                                {5, 0},
                                                                {0, 1},
                                                                {3, 10},
                                                                {600, 8000},
                                                                {700, SIZE_MAX},
                                                                {SIZE_MAX, 2}});
  for (const size_t size : {0U, 1U, 7U, 512U, 9000U}) {
    const std::vector<Weighed> all = weighed_members(size, random);
    for (const auto& [offset, count] : limits) {
      for (const bool descends : {false, true}) {
        const Sorter::Options options{descends, offset, count};
        ASSERT_EQ(sorted_in_steps(all, options), sorted_plainly(all, options))
            << size << " members, from " << offset << ", " << count;
      }
    }
  }
}

}  // namespace
}  // namespace venn::test
