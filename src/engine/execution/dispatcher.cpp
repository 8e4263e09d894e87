#include "venn/engine/execution/dispatcher.h"

#include <algorithm>
#include <array>

namespace venn {
namespace {

// Those whose members it may meet.
Keys keys_looked_up(const Caller& caller, const Request& request) {
  if (request.command->use_of_key(0) == key_use::kErases) return {};
  if (!request.command->has(kRunsQueue) || !caller.transaction)
    return request.command->keys.all(request.words);
  Keys keys = caller.watches.keys();
  for (const auto& [command, queued] : caller.transaction->queued) {
    const Keys named = command->keys.all(queued.words());
    keys.insert(keys.end(), named.begin(), named.end());
  }
  return keys;
}

}  // namespace

Progress Dispatcher::advance(Caller& caller, Execution& execution, const Request& request,
                             bool is_timed) {
  const CallContext& context = invoker_.context();
  const SharedState& shared = context.keyspace.shared();
  const Availability& availability = gate_.availability();
  Moment present{context.timer.now(), overdue_for(replication_.role), !caller.is_no_touch};
  if (availability.is_restricted() || availability.is_loading) [[unlikely]] {
    // Jobs and a primary's stream do not pass the gate, and cannot be told BUSY.
    if (availability.is_busy && (execution.has_job() || caller.applies_effects()))
      return Progress::kWaiting;
    present.overdue = Overdue::kHide;
  }
  if (caller.applies_effects()) present.overdue = Overdue::kKeep;
  if (!execution.has_job()) caller.moment = present;
  // A failover changes the role between commands. What follows must not join the old stream.
  if (replication_.role.is_replica()) context.journal.commit();
  const uint64_t changes = shared.changes;

  Progress progress = Progress::kDone;
  if (execution.has_job()) {
    progress = jobs_.resume(execution, present);
  } else if (caller.applies_effects()) {
    progress = begin_effect(caller, execution, request);
  } else {
    progress = begin(caller, execution, request, is_timed);
  }
  context.journal.commit();
  // What it waits for now must not wait for it.
  if (progress == Progress::kWaiting) locks_.leave_queues(execution.locks);

  if (shared.changes != changes) execution.has_changed_data = true;
  if (execution.has_changed_data) note_write(caller);
  if (progress == Progress::kDone && execution.holds_anything()) jobs_.end(execution);
  if (caller.asking != 0 && progress == Progress::kDone && !caller.transaction) --caller.asking;
  return progress;
}

Progress Dispatcher::begin(Caller& caller, Execution& execution, const Request& request,
                           bool is_timed) {
  caller.last_command = request.command;
  try {
    if (const Progress delay = gate_.check(caller, request); delay != Progress::kDone) return delay;
  } catch (const CommandError& error) {
    reject(caller, request, error);
    return Progress::kDone;
  }
  Command& command = *request.command;
  if (caller.transaction && !command.has(kUnqueued)) {
    caller.transaction->add(command, request.words);
    caller.reply.status("QUEUED");
    return Progress::kDone;
  }
  try {
    if (command.has(kAdmin | kRunsQueue) && !is_prepared(caller, request)) [[unlikely]]
      return Progress::kWaiting;
  } catch (const CommandError& error) {
    reject(caller, request, error);
    return Progress::kDone;
  }
  if (!locks_.is_idle() && !may_use_keys(caller, execution, request)) return Progress::kQueued;
  if (caller.db->may_have_due_members(caller.moment.now) && !caller.applies_effects())
      [[unlikely]] {
    const Keys keys = keys_looked_up(caller, request);
    try {
      gate_.check_expiry(caller, keys);
    } catch (const CommandError& error) {
      reject(caller, request, error);
      return Progress::kDone;
    }
    if (!clear_due_members(caller.database(), keys, invoker_.context().timer))
      return Progress::kYielded;
  }
  if (command.is_job(request.words)) return jobs_.start(execution, caller, request);

  Call call(invoker_.context(), caller, command, request.words);
  call.is_timed = is_timed;
  invoker_.run_to_end(call);
  return Progress::kDone;
}

Progress Dispatcher::begin_effect(Caller& caller, Execution& execution, const Request& request) {
  if (caller.transaction) {
    if (!Translator::never_runs(request.words)) return begin(caller, execution, request, true);
    caller.transaction->add(filter_.stand_in(), request.words);
    return Progress::kDone;
  }
  // Only a write that is left as it is may be translated twice, so any other must wait first.
  if (!locks_.is_idle() && Translator::may_replace(request.words) &&
      !may_use_keys(caller, execution, {&filter_.stand_in(), request.words})) {
    return Progress::kQueued;
  }
  const Translation translation = filter_.translate(caller, request.words);
  if (translation.action == Translation::Action::kRun)
    return begin(caller, execution, request, true);
  invoker_.run_replacements(caller, translation);
  return Progress::kDone;
}

bool Dispatcher::is_prepared(Caller& caller, const Request& request) {
  const auto prepare = [&](Command& command, Texts words) {
    if (command.prepare == nullptr) return true;
    Call call(invoker_.context(), caller, command, words);
    return command.prepare(call);
  };
  if (caller.applies_effects()) return true;
  if (!caller.transaction) return prepare(*request.command, request.words);
  if (caller.transaction->is_doomed || (caller.transaction->flags & kAdmin) == 0) return true;
  return std::ranges::all_of(caller.transaction->queued, [&](const Transaction::Queued& queued) {
    return prepare(*queued.command, queued.request.words());
  });
}

// A primary's write is noted once it has been passed on. A replica's own belong to no history.
void Dispatcher::note_write(Caller& caller) {
  caller.written_offset = replication_.stream.offset();
  if (!replication_.role.is_replica() || caller.role == Role::kReplay)
    replication_.history.note_write();
}

bool Dispatcher::may_use_keys(Caller& caller, Execution& execution, const Request& request) {
  using enum LockTable::Defers;
  const Keyspace& keyspace = invoker_.context().keyspace;
  Transaction* transaction =
      request.command->has(kRunsQueue) && caller.transaction ? &*caller.transaction : nullptr;
  KeyAccess access = transaction != nullptr ? transaction->access() : KeyAccess();
  request.command->add_access(request.words, access);
  if (transaction != nullptr)
    std::ranges::copy(caller.watches.keys(), std::back_inserter(access.read));
  if (transaction == nullptr) {
    const bool will_lock = request.command->is_job(request.words) &&
                           request.command->job_kind() == JobKind::kTransaction;
    return jobs_.admit(execution, access, will_lock ? kOnTheKeyspaceToo : execution.defers());
  }
  const bool is_heavy = transaction->is_heavy(keyspace);
  if (!jobs_.admit(execution, access, is_heavy ? kOnTheKeyspaceToo : kOnItsKeys)) return false;
  // It has passed those who wait for every key, so it must not become a reason for them to wait.
  if (!is_heavy && locks_.is_keyspace_awaited()) transaction->may_pause = false;
  return true;
}

void Dispatcher::reject(Caller& caller, const Request& request, const CommandError& refusal) {
  constexpr std::string_view kPlainCode = "ERR ";
  Command* command = request.command;
  if (command != nullptr) ++command->stats.rejected;
  std::string_view error = refusal.what();
  const bool ends_transaction = command != nullptr && command->has(kRunsQueue);
  if (ends_transaction) caller.end_transaction();
  // A client must be able to read where to send its transaction.
  if (ends_transaction && dynamic_cast<const Misrouted*>(&refusal) == nullptr) {
    if (error.starts_with(kPlainCode)) error.remove_prefix(kPlainCode.size());
    invoker_.reply_error(caller, request,
                         "EXECABORT Transaction discarded because of: " + std::string(error));
    return;
  }
  if (caller.transaction) caller.transaction->is_doomed = true;
  invoker_.reply_error(caller, request, error);
}

}  // namespace venn
