#pragma once

#include "venn/config/config.h"
#include "venn/core/frequency.h"
#include "venn/core/set/value.h"

namespace venn {

// What a key's stamp records for eviction: the time of its last use, under LRM that of its last
// change or, under LFU, a Frequency. Times are in Unix milliseconds.
struct UsageRules {
  static UsageRules from(const Config& config);

  void note_use(Value& value, int64_t now, Random& random) const {
    if (counts_uses) [[unlikely]] {
      value.set_stamp(
          Frequency(value.stamp()).used(minute(now), decay_minutes, log_factor, random).bits());
    } else if (!notes_only_changes) {
      value.set_stamp(stamp_at(now));
    }
  }
  void note_change(Value& value, int64_t now) const {
    if (notes_only_changes) value.set_stamp(stamp_at(now));
  }
  // For a value that is being stored. True if that also counts as a use.
  bool note_arrival(Value& value, const Value* replaced, int64_t now) const;

  static int64_t idle_milliseconds(const Value& value, int64_t now);
  static uint32_t stamp_for_idle(int64_t idle, int64_t now);
  // These two are in place of those while uses are counted.
  uint32_t frequency(const Value& value, int64_t now) const {
    return Frequency(value.stamp()).count(minute(now), decay_minutes);
  }
  static uint32_t stamp_for_frequency(uint32_t count, int64_t now) {
    return Frequency(count, minute(now)).bits();
  }

  bool counts_uses = false;
  bool notes_only_changes = false;
  bool evicts_the_idlest = false;
  int64_t log_factor = 0;
  int64_t decay_minutes = 0;

 private:
  // Stamps wrap after 1.7 years.
  static constexpr int64_t kStampMilliseconds = 400;

  static uint32_t stamp_at(int64_t time) {
    return static_cast<uint32_t>(time / kStampMilliseconds);
  }
  static int64_t minute(int64_t time) { return time / 60'000; }
};

}  // namespace venn
