#include "venn/commands/engine.h"

#include <fmt/format.h>

#include "venn/commands/dispatch.h"
#include "venn/commands/session.h"
#include "venn/storage/storage_error.h"

namespace venn {
namespace {

class NoTransport : public Transport {
  void wake() override {}
};

}  // namespace

Engine::Engine(Config& settings, const Environment& environment, FileSystem& file_system,
               Background& background, Log& logger)
    : config(settings),
      log(logger),
      files(file_system),
      keyspace(environment, config.set_limits, static_cast<size_t>(config.databases)),
      persistence(config, keyspace, files, background, log),
      timer(keyspace.shared(), config),
      scheduler(keyspace.shared()),
      channels(environment.hasher),
      run_id(random_id()),
      started_at(timer.steady_milliseconds()) {
  keyspace.shared().on_dropped = [this](size_t database, std::string_view key) {
    journal.record(database, std::to_array<std::string_view>({"DEL", key}));
  };
}

void Engine::load() {
  NoTransport nowhere;
  Session replay(*this, nowhere, {}, Role::kReplay);
  keyspace.shared().overdue = Overdue::kKeep;
  persistence.load([&](Texts request) { dispatch(replay, commands.resolve(request), request); });
  keyspace.shared().overdue = overdue_for_clients();
  keyspace.shared().stats = {};
}

void Engine::tick() {
  timer.begin_slice();
  if (needs_flush()) flush_log();
  persistence.tick();
  housekeeping.tick();
  replicas.tick();
  scheduler.wake_all();  // for those who wait with a timeout
  if (timer.steady_milliseconds() < next_second_) return;
  next_second_ = timer.steady_milliseconds() + 1000;
  housekeeping.each_second();
  replicas.each_second();
  upstream.each_second();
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

void Engine::flush_log() {
  const bool is_logged = persistence.flush();
  for (const uint64_t id : awaiting_log) {
    const auto found = sessions.find(id);
    if (found == sessions.end()) continue;
    if (!is_logged) found->second->retract_unlogged_replies(persistence.write_refusal());
    found->second->unlogged_replies.clear();
  }
  awaiting_log.clear();
}

bool Engine::shut_down(bool save, bool is_forced) {
  flush_log();
  try {
    persistence.shut_down(save);
  } catch (const StorageError& error) {
    log.warning(fmt::format("Cannot shut down safely: {}", error.what()));
    if (!is_forced) return false;
  }
  is_stopping = true;
  return true;
}

void Engine::admit(Session& session) {
  if (session.role == Role::kReplay) return;
  std::string_view refusal;
  if (session.role == Role::kClient && std::ssize(sessions) >= config.maxclients) {
    refusal = errors::kTooManyClients;
  } else if (session.role == Role::kClient && config.protected_mode && config.requirepass.empty() &&
             !session.peer.is_local) {
    refusal = errors::kProtectedMode;
  }
  if (refusal.empty()) {
    ++stats.connections;
    sessions.emplace(session.id, &session);
  } else {
    ++stats.rejected_connections;
    session.reply.error(refusal);
    session.close_after_reply();
  }
}

void Engine::dismiss(Session& session) {
  scheduler.remove(session);
  channels.unsubscribe_all(session);
  observers.monitors.erase(&session);
  replicas.remove(session);
  upstream.detach(session);
  sessions.erase(session.id);
}

std::string Engine::random_id() {
  Random& random = keyspace.shared().environment.random;
  return fmt::format("{:016x}{:016x}{:08x}", random(), random(), random() >> 32);
}

}  // namespace venn
