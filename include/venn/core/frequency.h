#pragma once

#include <algorithm>
#include <cstdint>

#include "venn/core/random.h"

namespace venn {

// How often a key is used, in 24 bits: a logarithmic count, and the minute of the last use.
class Frequency {
 public:
  // A new key starts above zero, so that it is not evicted before it can be used.
  static constexpr uint32_t kInitial = 5;
  static constexpr uint32_t kMax = 255;

  explicit Frequency(uint32_t bits) : bits_(bits) {}
  Frequency(uint32_t count, int64_t minute)
      : bits_((uint32_t{static_cast<uint16_t>(minute)} << 8) | count) {}

  uint32_t bits() const { return bits_; }

  // The count loses one for each `decay_minutes` without use, or nothing if that is 0.
  uint32_t count(int64_t minute, int64_t decay_minutes) const {
    const int64_t idle = static_cast<uint16_t>(minute - (bits_ >> 8));
    const int64_t lost = decay_minutes == 0 ? 0 : idle / decay_minutes;
    return static_cast<uint32_t>(std::max<int64_t>(0, (bits_ & kMax) - lost));
  }

  // The higher the count and `log_factor`, the less likely a use is to raise it.
  Frequency used(int64_t minute, int64_t decay_minutes, int64_t log_factor, Random& random) const {
    const uint32_t current = count(minute, decay_minutes);
    const uint64_t earned = std::max(current, kInitial) - kInitial;
    const bool rises =
        current < kMax && random.below((earned * static_cast<uint64_t>(log_factor)) + 1) == 0;
    return {current + (rises ? 1 : 0), minute};
  }

 private:
  uint32_t bits_;
};

}  // namespace venn
