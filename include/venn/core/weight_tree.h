#pragma once

#include <bit>
#include <cstddef>
#include <vector>

namespace venn {

// Finds which part of a table holds the member of a given rank: the first half of a uniform pick.
// A Fenwick tree, built at the first pick, so a table that nobody draws from pays nothing for it.
class WeightTree {
 public:
  struct Place {
    size_t part;
    size_t rank;  // within the part
  };

  // Call when the parts are renumbered.
  void forget() { sums_ = std::vector<size_t>(); }

  void add(size_t part, ptrdiff_t change) {
    for (size_t node = part + 1; node < sums_.size(); node += node & -node) {
      sums_[node] += static_cast<size_t>(change);
    }
  }

  template <typename WeightOf>
  Place locate(size_t rank, size_t parts, WeightOf&& weight_of) {
    if (sums_.empty()) build(parts, weight_of);
    size_t part = 0;
    for (size_t step = std::bit_floor(parts); step > 0; step /= 2) {
      if (part + step > parts) continue;
      const size_t skipped = sums_[part + step];
      part += skipped <= rank ? step : 0;
      rank -= skipped <= rank ? skipped : 0;
    }
    return {part, rank};
  }

  size_t memory_usage() const { return sums_.capacity() * sizeof(size_t); }

 private:
  template <typename WeightOf>
  void build(size_t parts, WeightOf& weight_of) {
    sums_.resize(parts + 1);
    for (size_t node = 1; node <= parts; ++node) {
      sums_[node] += weight_of(node - 1);
      if (const size_t parent = node + (node & -node); parent <= parts)
        sums_[parent] += sums_[node];
    }
  }

  std::vector<size_t> sums_;
};

}  // namespace venn
