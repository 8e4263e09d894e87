#include "venn/core/algebra/condition.h"

#include <cmath>
#include <limits>

#include "venn/core/bitmap.h"

namespace venn {

ScoreRange ScoreRange::of(SortedSetView set, Relation relation, double number) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double outward = relation.if_less ? -kInfinity : kInfinity;
  if (!relation.if_equal && number == outward) return {set, kInfinity, -kInfinity};
  const double nearest = relation.if_equal ? number : std::nextafter(number, outward);
  return {set, relation.if_less ? outward : nearest, relation.if_greater ? outward : nearest};
}

bool ScoreRange::contains(std::string_view member) const {
  const auto score = set.score_of(member);
  return score && has(*score);
}

Ranks ScoreRange::ranks() const {
  if (least > greatest) return {};
  const size_t first = set.count_below(least, false);
  return {first, set.count_below(greatest, true) - first};
}

bool ScorePair::contains(std::string_view member) const {
  const auto on_left = left.score_of(member);
  const auto on_right = on_left ? right.score_of(member) : std::nullopt;
  return on_left && on_right && has(*on_left, *on_right);
}

bool BitString::has(int64_t position) const {
  return position >= 0 && bitmap::get(bytes, static_cast<size_t>(position));
}

bool BitString::contains(std::string_view member) const {
  return has(parse_integer(member).value_or(-1));
}

}  // namespace venn
