#include "venn/core/set/sorted/combination.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace venn {

std::vector<size_t> Combination::order_of(std::span<const SetView> inputs) {
  std::vector<size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t at) { return std::pair(inputs[at].size(), at); });
  return order;
}

// Zero times infinity, and the sum of both infinities, are zero. An intersection applies the first
// rule only to its first input.
double Combination::add(std::optional<double> total, size_t input, double score,
                        bool is_union) const {
  const auto or_zero = [](double number) { return std::isnan(number) ? 0 : number; };
  double term = weights_[input] * (aggregate_ == Aggregate::kCount ? 1 : score);
  if (is_union || !total) term = or_zero(term);
  if (!total) return term;
  if (aggregate_ == Aggregate::kMin) return std::min(*total, term);
  return aggregate_ == Aggregate::kMax ? std::max(*total, term) : or_zero(*total + term);
}

std::optional<double> Combination::total_of(std::span<const SetView> inputs,
                                            std::span<const size_t> order, std::string_view member,
                                            bool is_union) const {
  std::optional<double> total;
  for (const size_t input : order) {
    const std::optional<double> score = score_in(inputs[input], member);
    if (score) total = add(total, input, *score, is_union);
    if (!score && !is_union) return {};
  }
  return total;
}

}  // namespace venn
