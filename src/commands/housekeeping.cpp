#include "venn/commands/housekeeping.h"

#include "venn/commands/engine.h"
#include "venn/commands/session.h"
#include "venn/db/eviction.h"

namespace venn {

// Buffers that carry deletions away do not count, or each eviction would call for another. Nor does
// what a paused job is using: most of it is about to be freed.
bool Housekeeping::is_over_maxmemory() const {
  const auto limit = static_cast<size_t>(engine_.config.maxmemory);
  if (limit == 0 || engine_.config.replicaof) return false;
  const size_t used = engine_.memory().allocated();
  return used > limit && used > limit + engine_.memory_not_evictable();
}

bool Housekeeping::free_some() {
  if (engine_.keyspace.shared().reclaimer.step()) return true;
  const bool evicted = evict_one(engine_.keyspace, engine_.config.maxmemory_policy,
                                 engine_.config.maxmemory_samples);
  engine_.journal.commit();
  return evicted;
}

bool Housekeeping::make_room() {
  is_evicting_ = false;
  while (!is_evicting_ && is_over_maxmemory()) {
    if (!free_some()) return false;
    is_evicting_ = engine_.timer.check_slice_over();
  }
  return true;
}

void Housekeeping::tick() {
  is_evicting_ = is_over_maxmemory();
  is_expiring_ = !engine_.config.replicaof;
  engine_.stats.peak_memory = std::max(engine_.stats.peak_memory, engine_.memory().allocated());
}

void Housekeeping::each_second() {
  ServerStats& stats = engine_.stats;
  stats.commands_per_second = stats.commands - std::min(stats.commands, commands_a_second_ago_);
  commands_a_second_ago_ = stats.commands;

  const int64_t timeout = engine_.config.timeout * 1000;
  for (const auto& [id, session] : engine_.sessions) {
    const int64_t idle = engine_.timer.steady_milliseconds() - session->active_at;
    if (idle > 2000) session->output.trim();
    if (session->role != Role::kReplica) session->enforce_output_limit(session->output.size());
    const bool may_idle =
        session->role != Role::kClient || session->subscriptions() > 0 || session->is_suspended;
    if (timeout != 0 && idle > timeout && !may_idle) session->close();
  }
}

bool Housekeeping::has_work() const {
  return is_evicting_ || is_expiring_ || engine_.keyspace.shared().reclaimer.pending() > 0;
}

void Housekeeping::run_slice() {
  SharedState& shared = engine_.keyspace.shared();
  shared.overdue = engine_.overdue_for_clients();
  if (is_evicting_) make_room();
  if (is_expiring_) is_expiring_ = expire_some();
  while (shared.reclaimer.step() && !engine_.timer.check_slice_over()) {
  }
}

// Sweeps the databases that may have something due, in turn, for a slice. True if that paid well
// enough to go on at once, and not at the next tick.
bool Housekeeping::expire_some() {
  constexpr size_t kSample = 32;
  Keyspace& keyspace = engine_.keyspace;
  const uint64_t expired_before = keyspace.shared().stats.expired;
  size_t sampled = 0;
  const size_t most_idle = std::min<size_t>(keyspace.size(), 1024);
  for (size_t idle = 0; idle < most_idle; sweeping_ = (sweeping_ + 1) % keyspace.size()) {
    if (!keyspace[sweeping_].expire_some(kSample)) {
      ++idle;
      continue;
    }
    engine_.journal.commit();
    idle = 0;
    sampled += kSample;
    if (engine_.timer.check_slice_over())
      return (keyspace.shared().stats.expired - expired_before) * 10 > sampled;
  }
  return false;
}

}  // namespace venn
