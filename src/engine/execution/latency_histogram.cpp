#include "venn/engine/execution/latency_histogram.h"

#include <cmath>

namespace venn {

uint64_t LatencyHistogram::count_below(int64_t nanoseconds) const {
  uint64_t count = 0;
  for (size_t bucket = 0; bucket < counts_.size() && longest_in(bucket) < nanoseconds; ++bucket)
    count += counts_[bucket];
  return count;
}

int64_t LatencyHistogram::percentile(double percent) const {
  const double share = static_cast<double>(total()) * percent / 100;
  const auto rank = static_cast<uint64_t>(std::max(1LL, std::llround(share)));
  size_t bucket = 0;
  for (uint64_t seen = counts_[0]; seen < rank;) seen += counts_[++bucket];
  return longest_in(bucket);
}

int64_t LatencyHistogram::longest_in(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kFineBits, 1) - 1;
  const size_t leading_bits = bucket - (shift << kFineBits);
  return static_cast<int64_t>(((leading_bits + 1) << shift) - 1);
}

}  // namespace venn
