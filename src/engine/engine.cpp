#include "venn/engine/engine.h"

#include <algorithm>

namespace venn {

Engine::Engine(Config& settings, const Platform& platform, CommandTable& table, Instance& instance)
    : config(settings),
      log(platform.log),
      files(platform.files),
      commands(table),
      keyspace(platform.environment, config.set_limits,
               config.cluster_enabled ? 1 : static_cast<size_t>(config.databases)),
      persistence(config, keyspace, files, platform.background, log),
      invoker({config, keyspace, journal, timer, budget, instance}, observers, stats,
              effect_filter) {
  keyspace.shared().usage = UsageRules::from(config);
  if (config.cluster_enabled) keyspace[0].index_slots();
  notifier.select(config.notify_keyspace_events);
}

bool Engine::load(const Loader::Poll& poll) {
  const bool is_whole = loader.load_stored(poll);
  // Saving part of the data would lose the rest.
  availability.has_stopped = !is_whole;
  if (const auto& position = persistence.resume_point())
    replication.history.resume(*position, replication.role.is_replica());
  scheduler.wake_all();
  return is_whole;
}

bool Engine::load_snapshot(Handshake& handshake, const Loader::Poll& poll) {
  // The data must not be replaced under a transaction, and no new one may begin.
  availability.is_loading = true;
  while (locks.is_keyspace_locked(LockMode::kFrozen)) run_slice();
  const bool is_whole = loader.load_snapshot(handshake, poll);
  tracker.deliver();
  return is_whole;
}

void Engine::tick() {
  timer.begin_slice();
  if (availability.is_busy) shutdown.advance();  // the script may never end
  if (availability.is_loading || availability.is_busy || availability.has_stopped) return;
  if (timer.steady_milliseconds() >= availability.pause_ends_at) availability.end_pause();
  flush_before_replies();
  start_due_forks();
  note_latest_fork();
  replication.replicas.feed();
  failover.advance();
  shutdown.advance();
  housekeeping.tick();
  stats.peak_memory = std::max(stats.peak_memory, budget.used());
  scheduler.wake_all();  // for those who wait for a time, or for what tells nobody
  if (timer.steady_milliseconds() >= next_second_) each_second();
}

// A snapshot must not hold half of a transaction.
void Engine::start_due_forks() {
  constexpr int64_t kPatienceMilliseconds = 1000;
  const bool is_still = !locks.is_keyspace_locked(LockMode::kExclusive);
  if (is_still) last_still_at_ = timer.steady_milliseconds();
  locks.quiesce(timer.steady_milliseconds() - last_still_at_ > kPatienceMilliseconds);
  persistence.tick(is_still);
  replication.replicas.relay_snapshot();
  if (is_still) replication.replicas.start_due_snapshot();
}

void Engine::note_latest_fork() {
  const ForkStats& forks = persistence.forks();
  if (std::exchange(forks_noted_, forks.count) == forks.count) return;
  observers.spikes.note(config, "fork", {timer.now() / 1000, forks.latest_microseconds / 1000});
}

void Engine::each_second() {
  next_second_ = timer.steady_milliseconds() + 1000;
  stats.sample_rates(timer.steady_milliseconds());
  keyspace.shared().environment.memory.measure_overhead();
  clients.each_second();
  replication.replicas.each_second();
  replication.stream.ping_if_due(timer.steady_milliseconds());
  replication.upstream.each_second();
}

void Engine::run_slice() {
  timer.begin_slice();
  housekeeping_goes_first_ = !housekeeping_goes_first_;
  if (housekeeping.has_work() && (housekeeping_goes_first_ || !scheduler.has_turns())) {
    housekeeping.run_slice();
    return;
  }
  while (scheduler.has_turns()) {
    scheduler.run_turn();
    if (timer.check_slice_over()) return;
  }
}

void Engine::flush_before_replies() {
  if (acknowledgements.needs_flush()) acknowledgements.flush();
  if (clients.are_over_budget()) clients.shed();
}

}  // namespace venn
