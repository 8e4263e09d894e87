#include "venn/engine/housekeeping.h"

#include <algorithm>

namespace venn {

// What replicas are catching up with must stand still, and so must what is being loaded.
bool Housekeeping::has_work() const {
  if (availability_.is_loading || availability_.is_shutting_down || availability_.has_stopped)
    return false;
  if (availability_.is_restricted()) return false;
  return is_due_ || evictor_.is_behind() || keyspace_.shared().reclaimer.pending() > 0;
}

void Housekeeping::run_slice() {
  SharedState& shared = keyspace_.shared();
  if (is_due_ || evictor_.is_behind()) evictor_.make_room();
  if (is_due_) is_due_ = expire_some();
  while (shared.reclaimer.step() && !timer_.check_slice_over()) {
  }
}

// Sweeps the databases that may have something due, in turn, for a slice. True if that paid well
// enough to go on at once, and not at the next tick.
bool Housekeeping::expire_some() {
  constexpr size_t kSample = 32;
  KeyspaceStats& stats = keyspace_.shared().stats;
  const auto expired = [&] { return stats.expired + stats.expired_members; };
  const uint64_t expired_before = expired();
  const uint64_t keys_before = stats.expired;
  size_t sampled = 0;
  const Moment moment{timer_.now(), overdue_for(role_)};
  const size_t most_idle = std::min<size_t>(keyspace_.size(), 1024);
  for (size_t idle = 0; idle < most_idle; sweeping_ = (sweeping_ + 1) % keyspace_.size()) {
    DatabaseHandle database(keyspace_[sweeping_], moment);
    const bool is_left_to_primary =
        role_.is_replica() && !database.stored().deadlines().has_local();
    const bool has_swept_keys = !is_left_to_primary && database.expire_some(kSample);
    const bool has_swept_members = database.stored().has_deadlines() &&
                                   evictor_.may_remove_members() && database.sweep_members(kSample);
    if (!has_swept_keys && !has_swept_members) {
      ++idle;
      continue;
    }
    idle = 0;
    sampled += kSample;
    if (!timer_.check_slice_over()) continue;
    ++stats.sweeps_cut_short;
    note_sweep(stats.expired - keys_before, sampled);
    return (expired() - expired_before) * 10 > sampled;
  }
  note_sweep(stats.expired - keys_before, sampled);
  return false;
}

void Housekeeping::note_sweep(uint64_t expired, size_t sampled) {
  constexpr double kWeight = 0.05;
  const double share =
      static_cast<double>(expired) / static_cast<double>(std::max<size_t>(sampled, 1));
  double& average = keyspace_.shared().stats.overdue_share;
  average += (std::min(share, 1.0) - average) * kWeight;
}

}  // namespace venn
