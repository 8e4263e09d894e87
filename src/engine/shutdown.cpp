#include "venn/engine/shutdown.h"

#include <fmt/format.h>

#include "venn/platform/storage_error.h"

namespace venn {

void Shutdown::request(const Options& options) {
  options_ = options;
  if (!is_pending()) {
    availability_.is_shutting_down = true;
    give_up_at_ = timer_.current_steady_milliseconds() + (config_.shutdown_timeout * 1000);
    last_offset_.reset();
  }
  advance();
}

void Shutdown::abort() {
  availability_.is_shutting_down = false;
  log_.notice("The shutdown was aborted");
}

// A load notices the request by itself, and is abandoned.
void Shutdown::advance() {
  if (!is_pending() || availability_.is_loading || locks_.is_keyspace_locked(LockMode::kExclusive))
    return;
  if (availability_.is_busy && options_.saves) return;  // half of a script must not be saved
  const bool may_wait = options_.waits_for_replicas && !availability_.is_busy &&
                        timer_.steady_milliseconds() < give_up_at_;
  if (may_wait && !replication_.upstream.drain()) return;
  if (must_wait_for_replicas()) return;
  availability_.is_shutting_down = false;
  acknowledgements_.flush();
  try {
    // Half a script may be in memory.
    persistence_.shut_down(
        options_.saves, availability_.is_busy ? std::nullopt : replication_.history.resume_point());
  } catch (const StorageError& error) {
    log_.warning(fmt::format("Cannot shut down safely: {}", error.what()));
    if (!options_.is_forced) return;
  }
  availability_.has_stopped = true;
}

bool Shutdown::must_wait_for_replicas() {
  const bool is_first_look = !last_offset_;
  if (!last_offset_) last_offset_ = replication_.stream.offset();
  const int64_t behind = replication_.replicas.count_behind(*last_offset_);
  if (behind == 0) return false;
  if (!options_.waits_for_replicas || timer_.steady_milliseconds() >= give_up_at_) {
    log_.warning(fmt::format("Shutting down before {} of the replicas have caught up", behind));
    return false;
  }
  if (is_first_look) {
    log_.notice("Waiting for replicas to catch up before shutting down");
    replication_.stream.ask_for_acknowledgements();
  }
  return true;
}

}  // namespace venn
