#include "venn/commands/scheduler.h"

#include <algorithm>

#include "venn/commands/engine.h"
#include "venn/commands/session.h"

namespace venn {
namespace {

// Looking up an expired key deletes it, so that is a change too.
void add_changed_keys(const Database& database, const Command& command, Texts request,
                      std::vector<std::string_view>& keys) {
  std::ranges::copy(command.keys_written(request), std::back_inserter(keys));
  const KeyTable& table = database.keys();
  for (const std::string_view key : command.keys_read(request)) {
    const Value* value = table.find(table.hashed(key));
    if (value != nullptr && database.is_overdue(*value)) keys.push_back(key);
  }
}

void add_changed_keys(const Session& session, const Transaction& transaction,
                      std::vector<std::string_view>& keys) {
  Keyspace& keyspace = session.engine.keyspace;
  const Database* database = session.db;
  for (const auto& [command, request] : transaction.queued) {
    add_changed_keys(*database, *command, request.words(), keys);
    if (command->name != "select") continue;
    const auto index = static_cast<size_t>(parse_integer(request.words()[1]).value_or(-1));
    if (index < keyspace.size()) database = &keyspace[index];
  }
}

}  // namespace

bool Scheduler::is_held_by_others(const Session& session, std::string_view key) const {
  const auto own = holds_.find(&session);
  return shared_.held.count(key) > (own == holds_.end() ? 0 : std::ranges::count(own->second, key));
}

bool Scheduler::wait_if_held(Session& session, const Command& command, Texts request) {
  Keys changed;
  bool changes_all = command.has(kAllKeys);
  add_changed_keys(*session.db, command, request, changed);
  if (session.transaction && command.name == "exec") {
    changes_all = (session.transaction->flags & kAllKeys) != 0;
    add_changed_keys(session, *session.transaction, changed);
  }
  if (!changes_all && std::ranges::none_of(changed, [&](std::string_view key) {
        return shared_.held.contains(key);
      }))
    return false;
  join_line(session, std::move(changed), changes_all);
  return true;
}

void Scheduler::suspend_job(Session& session, Call& call, Stop stop, int64_t allocated) {
  call.working_memory += allocated;
  working_memory_ += allocated;
  if (!holds_.contains(&session)) {
    Keys keys = call.command.keys_read(call.request);
    if (is_wanted_ahead(session, keys)) {
      undo_job(session, call);
      join_line(session, {}, false);
      return;
    }
    for (const std::string_view key : keys) shared_.held.add(key);
    if (!keys.empty()) {
      holds_.emplace(&session, std::move(keys));
      stop_waiting(session);
    }
  }
  stop == Stop::kWaiting ? join_line(session, call.command.keys_written(call.request), false)
                         : yield(session);
}

void Scheduler::end_job(Session& session) {
  if (session.call) working_memory_ -= session.call->working_memory;
  session.job = {};
  session.call.reset();
  const auto held = has_jobs() ? holds_.find(&session) : holds_.end();
  if (held == holds_.end()) return;
  for (const std::string_view key : held->second) shared_.held.remove(key);
  holds_.erase(held);
  wake_all();
}

void Scheduler::undo_job(Session& session, const Call& call) {
  session.reply.discard_from(call.reply_start);
  end_job(session);
}

void Scheduler::yield(Session& session) {
  session.is_suspended = true;
  turns_.push_back(&session);
}

void Scheduler::run_turn() {
  Session& session = *turns_.front();
  turns_.pop_front();
  session.take_turn();
  session.wake();
}

void Scheduler::wake_all() {
  if (!std::exchange(has_sleepers_, false)) return;
  for (Waiter& waiter : line_) {
    if (std::exchange(waiter.is_asleep, false)) turns_.push_back(waiter.session);
  }
}

void Scheduler::restart_jobs() {
  wake_all();
  for (Session* session : turns_) {
    if (session->call) undo_job(*session, *session->call);
  }
}

void Scheduler::remove(Session& session) {
  end_job(session);
  stop_waiting(session);
  if (session.is_suspended) std::erase(turns_, &session);
}

bool Scheduler::is_wanted_ahead(const Session& session, const Keys& keys) const {
  for (const Waiter& waiter : line_) {
    if (waiter.session == &session || keys.empty()) break;
    if (waiter.wants_all || std::ranges::find_first_of(waiter.wanted, keys) != waiter.wanted.end())
      return true;
  }
  return false;
}

// A session that is already in line keeps its place.
void Scheduler::join_line(Session& session, Keys wanted, bool wants_all) {
  const auto [place, is_new] = places_.try_emplace(&session);
  if (is_new) place->second = line_.emplace(line_.end());
  // Those behind may have been waiting only for what it used to want.
  if (!is_new && wanted.empty() && !place->second->wanted.empty()) wake_all();
  *place->second = {&session, std::move(wanted), wants_all};
  has_sleepers_ = true;
  session.is_suspended = true;
}

void Scheduler::leave_line(Session& session) {
  const auto place = places_.find(&session);
  if (place == places_.end()) return;
  line_.erase(place->second);
  places_.erase(place);
  wake_all();
}

}  // namespace venn
