#pragma once

#include <string_view>
#include <vector>

#include "venn/db/text_map.h"

namespace venn {

// The heaviest of any number of names, in bounded memory: Misra and Gries's summary, with weights.
// It is exact up to kCapacity names. Past that a weight may fall short, by at most the sum of all
// weights over half the capacity.
class HeavyHitters {
 public:
  static constexpr size_t kCapacity = 4096;
  // A longer name is not counted.
  static constexpr size_t kLongestName = 4096;

  struct Entry {
    std::string_view name;
    uint64_t weight;
  };

  explicit HeavyHitters(const Hasher& hasher) : weights_(hasher) {}

  void add(std::string_view name, uint64_t weight);
  // The heaviest first. The names last until the next `add`.
  std::vector<Entry> ranking() const;

 private:
  void drop_lighter_half();

  TextMap<uint64_t> weights_;
};

}  // namespace venn
