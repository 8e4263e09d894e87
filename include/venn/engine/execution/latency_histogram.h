#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace venn {

// Counts durations, in nanoseconds, to within about 3%: each doubling has 32 buckets. It takes no
// memory until the first.
class LatencyHistogram {
 public:
  void add(int64_t nanoseconds, uint64_t times) {
    if (counts_.empty()) [[unlikely]]
      counts_.resize(bucket_of(kLongest) + 1);
    counts_[bucket_of(nanoseconds)] += times;
  }

  uint64_t total() const { return count_below(INT64_MAX); }
  // Exact if the limit is a power of two.
  uint64_t count_below(int64_t nanoseconds) const;
  // The upper end of the bucket in which that percentile lies. It must not be empty.
  int64_t percentile(double percent) const;

 private:
  static constexpr unsigned kFineBits = 5;
  static constexpr int64_t kLongest = (int64_t{1} << 36) - 1;  // over a minute

  static size_t bucket_of(int64_t nanoseconds) {
    const auto value = static_cast<uint64_t>(std::clamp<int64_t>(nanoseconds, 0, kLongest));
    const auto shift = static_cast<size_t>(std::bit_width(value >> (kFineBits + 1)));
    return (shift << kFineBits) + (value >> shift);
  }
  static int64_t longest_in(size_t bucket);

  std::vector<uint64_t> counts_;
};

}  // namespace venn
