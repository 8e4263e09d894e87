#include "venn/commands/server/heavy_hitters.h"

#include <algorithm>
#include <tuple>

namespace venn {

void HeavyHitters::add(std::string_view name, uint64_t weight) {
  if (name.size() > kLongestName) return;
  if (const auto known = weights_.find(name); known != weights_.end()) {
    known->second += weight;
    return;
  }
  if (weights_.size() == kCapacity) drop_lighter_half();
  weights_.emplace(name, weight);
}

// Those that stay lose as much, or a name that turns heavy late could never pass them.
void HeavyHitters::drop_lighter_half() {
  std::vector<uint64_t> all;
  all.reserve(weights_.size());
  for (const auto& [name, weight] : weights_) all.push_back(weight);
  const auto middle = all.begin() + (std::ssize(all) / 2);
  std::ranges::nth_element(all, middle);
  std::erase_if(weights_, [&](const auto& entry) { return entry.second <= *middle; });
  for (auto& [name, weight] : weights_) weight -= *middle;
}

std::vector<HeavyHitters::Entry> HeavyHitters::ranking() const {
  std::vector<Entry> entries;
  entries.reserve(weights_.size());
  for (const auto& [name, weight] : weights_) entries.push_back({name, weight});
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) {
    return std::tie(right.weight, left.name) < std::tie(left.weight, right.name);
  });
  return entries;
}

}  // namespace venn
