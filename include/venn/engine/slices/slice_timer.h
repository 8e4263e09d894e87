#pragma once

#include <algorithm>
#include <cstdint>

#include "venn/config/config.h"
#include "venn/platform/environment.h"

namespace venn {

// Keeps time while the loop works. One look at the steady clock after each command serves its
// statistics, the next command's time, and the end of the slice.
class SliceTimer {
 public:
  SliceTimer(Clock& clock, const Config& config) : clock_(clock), config_(config) { begin_slice(); }

  void begin_slice() {
    lap_start_ = clock_.steady_nanoseconds();
    slice_end_ = lap_start_ + (config_.slice_microseconds * 1000);
    unix_offset_ = (clock_.unix_microseconds() * 1000) - lap_start_;
  }

  // The clock's, and with it that of the next command in this slice.
  void advance_unix_time(int64_t milliseconds) {
    clock_.advance_unix_time(milliseconds);
    unix_offset_ += milliseconds * 1'000'000;
  }

  // Nanoseconds since the last lap.
  int64_t lap() {
    const int64_t start = std::exchange(lap_start_, clock_.steady_nanoseconds());
    return lap_start_ - start;
  }

  // As of the last lap.
  int64_t now() const { return (lap_start_ + unix_offset_) / 1'000'000; }  // Unix milliseconds
  int64_t steady_milliseconds() const { return lap_start_ / 1'000'000; }
  bool is_slice_over(int64_t not_before = 0) const {
    return lap_start_ >= std::max(slice_end_, not_before);
  }
  int64_t end_of_slice_from_now() const { return lap_start_ + (config_.slice_microseconds * 1000); }
  // As of now.
  int64_t current_steady_milliseconds() const { return clock_.steady_milliseconds(); }
  int64_t nanoseconds_since_lap() const { return clock_.steady_nanoseconds() - lap_start_; }
  bool check_slice_over(int64_t not_before = 0) const {
    return clock_.steady_nanoseconds() >= std::max(slice_end_, not_before);
  }

 private:
  Clock& clock_;
  const Config& config_;
  int64_t lap_start_ = 0;
  int64_t slice_end_ = 0;
  int64_t unix_offset_ = 0;
};

}  // namespace venn
