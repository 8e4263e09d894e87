#pragma once

#include <bitset>
#include <memory>

#include "venn/commands/server/heavy_hitters.h"
#include "venn/core/slots.h"
#include "venn/engine/execution/observers.h"

namespace venn {

// Finds the keys that take the most time and traffic. It hears of calls only while it is active.
// A command's cost is shared evenly among the keys that it names, a script's too.
class HotKeys final : Observers::Listener {
 public:
  using Slots = std::bitset<kHashSlots>;

  struct Options {
    bool ranks_by_time = false;
    bool ranks_by_bytes = false;
    size_t count = 10;
    int64_t seconds = 0;  // zero for until it is stopped
    int64_t sample_ratio = 1;
    Slots slots;  // none for all
  };

  struct Cost {
    uint64_t nanoseconds = 0;
    uint64_t bytes = 0;
  };

  // In milliseconds: by the steady clock, and of the process's work.
  struct Times {
    int64_t steady;
    int64_t user;
    int64_t system;
  };

  struct Report {
    Options options;
    int64_t started_at;  // Unix milliseconds
    HeavyHitters by_time;
    HeavyHitters by_bytes;
    // Of the commands that name a key. Each of these includes the next.
    Cost all = {};
    Cost in_slots = {};
    Cost sampled = {};
  };

  HotKeys(Observers& observers, const Environment& environment)
      : Listener(observers), environment_(environment) {}

  bool is_active() const { return is_active_; }
  // Null before a start, and after a reset.
  const Report* report() const { return report_.get(); }
  // From the start until the stop, or until now.
  Times elapsed() const;

  void start(const Options& options);
  void stop();
  // It must not be active.
  void reset() { report_.reset(); }
  // Stops it when its time is up.
  void tick();

 private:
  void after_step(const Call& call, bool is_finished) override;
  uint64_t time_taken(const Call& call);
  Times now() const;

  Environment environment_;
  bool is_active_ = false;
  std::unique_ptr<Report> report_;
  Times started_{};
  Times stopped_{};
  int64_t counted_since_lap_ = 0;  // nanoseconds
  Keys spare_keys_;
};

}  // namespace venn
