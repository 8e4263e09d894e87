#pragma once

#include <optional>

#include "venn/db/lock_table.h"
#include "venn/engine/execution/availability.h"
#include "venn/engine/slices/slice_timer.h"
#include "venn/replication/replication.h"

namespace venn {

// A planned change of roles. Writes pause, and a replica catches up. This server then follows that
// replica, whose promotion it asks for in its PSYNC, so that the two never both take writes.
class Failover {
 public:
  struct Options {
    std::optional<Address> target;  // by default, the first replica to catch up
    int64_t timeout = 0;            // milliseconds; zero is none
    bool is_forced = false;         // at the timeout it goes ahead, and does not give up
  };

  Failover(Availability& availability, const SliceTimer& timer, const LockTable& locks,
           Replication& replication, Log& log)
      : availability_(availability),
        timer_(timer),
        locks_(locks),
        replication_(replication),
        log_(log) {}

  bool is_active() const { return availability_.is_failing_over; }
  // As INFO shows it.
  std::string_view state() const;

  // This server must be a primary, and not failing over.
  void begin(Options options);
  void abort(std::string_view cause);
  // Goes as far as it can now.
  void advance();

 private:
  void await_catching_up();
  void await_promotion();
  bool is_wanted(const Replica& replica) const;
  bool is_target_lost() const;
  std::optional<Address> caught_up_target() const;

  Availability& availability_;
  const SliceTimer& timer_;
  const LockTable& locks_;
  Replication& replication_;
  Log& log_;
  Options options_;
  int64_t began_at_ = 0;  // steady milliseconds
  int64_t target_seen_at_ = 0;
  // The stream's offsets before and after the request for acknowledgements.
  int64_t goal_ = 0;
  std::optional<int64_t> asked_at_;
};

}  // namespace venn
