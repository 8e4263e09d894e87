#pragma once

#include <algorithm>
#include <cstdint>

#include "venn/config/config.h"
#include "venn/db/shared_state.h"

namespace venn {

// Keeps time while the loop works. One look at the steady clock after each command serves its
// statistics, the keyspace's idea of the time, and the end of the slice.
class SliceTimer {
 public:
  SliceTimer(SharedState& shared, const Config& config) : shared_(shared), config_(config) {
    begin_slice();
  }

  void begin_slice() {
    Clock& clock = shared_.environment.clock;
    lap_start_ = clock.steady_nanoseconds();
    slice_end_ = lap_start_ + (config_.slice_microseconds * 1000);
    unix_offset_ = (clock.unix_microseconds() * 1000) - lap_start_;
    advance_keyspace_time();
  }

  // Nanoseconds since the last lap.
  int64_t lap() {
    const int64_t start = std::exchange(lap_start_, shared_.environment.clock.steady_nanoseconds());
    return lap_start_ - start;
  }

  void advance_keyspace_time() { shared_.now = (lap_start_ + unix_offset_) / 1'000'000; }

  // As of the last lap.
  int64_t steady_milliseconds() const { return lap_start_ / 1'000'000; }
  bool is_slice_over(int64_t not_before = 0) const {
    return lap_start_ >= std::max(slice_end_, not_before);
  }
  int64_t end_of_slice_from_now() const { return lap_start_ + (config_.slice_microseconds * 1000); }
  // As of now.
  int64_t current_steady_milliseconds() const {
    return shared_.environment.clock.steady_milliseconds();
  }
  int64_t nanoseconds_since_lap() const {
    return shared_.environment.clock.steady_nanoseconds() - lap_start_;
  }
  bool check_slice_over(int64_t not_before = 0) const {
    return shared_.environment.clock.steady_nanoseconds() >= std::max(slice_end_, not_before);
  }

 private:
  SharedState& shared_;
  const Config& config_;
  int64_t lap_start_ = 0;
  int64_t slice_end_ = 0;
  int64_t unix_offset_ = 0;
};

}  // namespace venn
