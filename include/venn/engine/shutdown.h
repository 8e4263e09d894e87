#pragma once

#include <optional>

#include "venn/db/lock_table.h"
#include "venn/engine/clients/acknowledgements.h"
#include "venn/engine/execution/availability.h"
#include "venn/replication/replication.h"

namespace venn {

// The way to a stop: writes pause, transactions end, a primary's last writes are applied, replicas
// catch up, and the data is saved.
class Shutdown {
 public:
  struct Options {
    bool saves = false;
    bool waits_for_replicas = true;
    bool is_forced = false;  // stops even if the data is not safe
  };

  Shutdown(const Config& config, Availability& availability, const SliceTimer& timer,
           const LockTable& locks, Replication& replication, Acknowledgements& acknowledgements,
           Persistence& persistence, Log& log)
      : config_(config),
        availability_(availability),
        timer_(timer),
        locks_(locks),
        replication_(replication),
        acknowledgements_(acknowledgements),
        persistence_(persistence),
        log_(log) {}

  // When it is no longer pending, the server has stopped, or has warned and serves on.
  void request(const Options& options);
  bool is_pending() const { return availability_.is_shutting_down; }
  bool has_succeeded() const { return availability_.has_stopped; }
  void abort();
  // Goes as far as it can now.
  void advance();

 private:
  bool must_wait_for_replicas();

  const Config& config_;
  Availability& availability_;
  const SliceTimer& timer_;
  const LockTable& locks_;
  Replication& replication_;
  Acknowledgements& acknowledgements_;
  Persistence& persistence_;
  Log& log_;
  Options options_;
  int64_t give_up_at_ = 0;  // steady milliseconds
  std::optional<int64_t> last_offset_;
};

}  // namespace venn
