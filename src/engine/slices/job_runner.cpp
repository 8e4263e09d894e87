#include "venn/engine/slices/job_runner.h"

#include <algorithm>

namespace venn {
namespace {

bool has_anything_due(const Keyspace& keyspace, std::string_view key, int64_t now) {
  return std::ranges::any_of(keyspace, [&](const Database& database) {
    const Value* value = database.has_deadlines() ? database.find(key) : nullptr;
    return value != nullptr && (database.is_overdue(*value, now) || SetView(value).has_due(now));
  });
}

size_t guess_memory(const Transaction& transaction, const Keyspace& keyspace) {
  constexpr size_t kBytesPerMember = 24;
  return transaction.is_heavy(keyspace) ? transaction.weight(keyspace) * kBytesPerMember : 0;
}

}  // namespace

bool clear_due_members(DatabaseHandle database, Texts keys, const SliceTimer& timer) {
  // Members may keep coming due in many small sets, so a request yields only for a crowd in one.
  for (const std::string_view key : keys) {
    while (database.clear_some_due_members(key)) {
      if (timer.check_slice_over()) return false;
    }
  }
  return true;
}

// Looking up what has expired deletes it, so that is a write too.
bool JobRunner::admit(Execution& execution, KeyAccess& access, LockTable::Defers defers) {
  const CallContext& context = invoker_.context();
  std::ranges::copy_if(access.read, std::back_inserter(access.written), [&](std::string_view key) {
    return locks_.is_locked(key, LockMode::kFrozen) &&
           has_anything_due(context.keyspace, key, context.timer.now());
  });
  return locks_.admit(execution.locks, access, defers);
}

Progress JobRunner::start(Execution& execution, Caller& caller, const Request& request) {
  const CallContext& context = invoker_.context();
  if (execution.memory_.is_queued && !memory_.take_turn(execution.memory_))
    return Progress::kWaiting;
  if (memory_.has_promises() && caller.transaction) {
    const size_t guess = guess_memory(*caller.transaction, context.keyspace);
    if (guess != 0 && !memory_.can_promise(guess)) return Progress::kWaiting;
  }
  execution.call_ =
      &execution.call_space_.emplace(context, caller, *request.command, request.words);
  execution.call_->may_pause = true;
  return run(execution);
}

Progress JobRunner::resume(Execution& execution, const Moment& present) {
  Call& call = *execution.call_;
  call.caller.moment.overdue = present.overdue;
  std::optional<Progress> delay;
  switch (call.command.job_kind()) {
    case JobKind::kRead:
      delay = recheck_read(execution);
      break;
    case JobKind::kWrite:
      call.caller.moment.now = present.now;
      if (!call.has_changed_data) delay = recheck_write(execution);
      break;
    case JobKind::kTransaction:
      call.context.journal.take_up(std::exchange(execution.effects_, {}));
      break;
    case JobKind::kExternal:
      break;
  }
  return delay ? *delay : run(execution);
}

// A write happens at its end, so the gate has its say until then.
std::optional<Progress> JobRunner::recheck_write(Execution& execution) {
  Call& call = *execution.call_;
  if (call.db.stored().may_have_due_members(call.now()) &&
      !clear_due_members(call.db, call.command.keys.all(call.request), call.context.timer)) {
    return Progress::kYielded;
  }
  try {
    const bool must_wait = !call.caller.applies_effects() &&
                           (!gate_.check_route(call.caller, {&call.command, call.request}) ||
                            gate_.check_write(call.command.flags) == Progress::kWaiting);
    if (must_wait) return restart(execution);
  } catch (const CommandError& refusal) {
    invoker_.fail(call, refusal);
    execution.stop_ = Stop::kFinished;
    return Progress::kDone;
  }
  return recheck_read(execution);
}

std::optional<Progress> JobRunner::recheck_read(Execution& execution) {
  const Call& call = *execution.call_;
  if (call.must_restart) return restart(execution);
  const bool needs_turn =
      execution.stop_ == Stop::kSliceOver && MemoryTurns::is_hungry(call.allocated);
  if (needs_turn && !memory_.take_turn(execution.memory_)) return Progress::kWaiting;
  return {};
}

Progress JobRunner::run(Execution& execution) {
  Call& call = *execution.call_;
  do {
    if (execution.stop_ == Stop::kLastStep) {
      if (!may_take_last_step(execution)) return suspend(execution);
      if (call.must_restart) return restart(execution);
    }
    execution.stop_ = invoker_.run_slice(call, execution.job_);
  } while (execution.stop_ == Stop::kLastStep);
  if (execution.stop_ == Stop::kRestart) return restart(execution);
  return execution.stop_ == Stop::kFinished ? Progress::kDone : suspend(execution);
}

Progress JobRunner::suspend(Execution& execution) {
  Call& call = *execution.call_;
  const JobKind kind = call.command.job_kind();
  const bool is_working = execution.stop_ == Stop::kSliceOver;
  const bool can_begin_again =
      (kind == JobKind::kRead || kind == JobKind::kWrite) && !call.has_changed_data;
  if (!execution.has_paused_) {
    // Any number of clients could each be keeping what one slice allocates.
    if (can_begin_again && MemoryTurns::is_hungry(call.allocated) &&
        !memory_.take_turn(execution.memory_)) {
      drop_job(execution);
      execution.memory_.is_queued = true;
      return Progress::kWaiting;
    }
    execution.has_paused_ = true;
    lock_keys(execution);
  }
  if (kind == JobKind::kWrite && call.has_changed_data) {  // only its reply is left to write
    call.input_changes.reset();
    locks_.release(execution.locks);
  }
  if (kind == JobKind::kTransaction) execution.effects_ = call.context.journal.set_aside();
  const auto reply_size = static_cast<int64_t>(call.reply.position() - call.reply_start);
  memory_.recount(execution.memory_,
                  static_cast<size_t>(std::max<int64_t>(call.allocated - reply_size, 0)));
  if (is_working) return Progress::kYielded;
  memory_.give_up_turn(execution.memory_);
  return execution.stop_ == Stop::kLastStep ? Progress::kQueued : Progress::kWaiting;
}

// Nobody else has run since the request was admitted to these keys.
void JobRunner::lock_keys(Execution& execution) {
  constexpr size_t kLeastNotes = 65536;
  Call& call = *execution.call_;
  const JobKind kind = call.command.job_kind();
  if (kind == JobKind::kTransaction) {
    lock_transaction(execution);
    return;
  }
  if (!call.snapshot) return;
  const Keys inputs = call.command.keys_read(call.request);
  if (kind == JobKind::kWrite && execution.spoiled_ >= 1) {
    locks_.lock(execution.locks, call.command.keys.all(call.request), LockMode::kNoWriters);
  } else {
    locks_.lock(execution.locks, inputs,
                kind == JobKind::kExternal ? LockMode::kNoWriters : LockMode::kInUse);
  }
  if (execution.spoiled_ >= 2) locks_.lock_keyspace(execution.locks, LockMode::kNoWriters);
  if (kind != JobKind::kWrite) return;
  // With more, catching up would be no quicker than starting again.
  const size_t most_notes = std::max(call.snapshot->count_members(), kLeastNotes);
  call.input_changes = std::make_unique<InputChanges>(call.db, inputs, call.context.budget,
                                                      most_notes, call.must_restart);
}

void JobRunner::lock_transaction(Execution& execution) {
  Keyspace& keyspace = invoker_.context().keyspace;
  const Call& call = *execution.call_;
  const std::optional<Transaction>& transaction = call.caller.transaction;
  KeyAccess access = transaction ? transaction->access() : KeyAccess();
  Texts read;
  Texts written;
  if (transaction || call.command.keys.destination != 0) {
    call.command.add_access(call.request, access);
    read = access.read;
    written = access.written;
  } else {  // There may be very many, so they are not copied.
    (call.command.has(kWrite) ? written : read) = call.command.keys.all(call.request, access.read);
  }
  // A frozen key does not expire, so those that are already due must go first. A request on a list
  // of keys looks at each just once, and so can pass over them.
  const bool lists_keys =
      call.command.handler.parts.repeated == 0 && call.command.handler.start == nullptr;
  for (Database& database : keyspace) {
    if (!database.has_deadlines() || lists_keys) continue;
    DatabaseHandle handle(database, call.caller.moment);
    for (const std::string_view key : read) handle.peek(key);
    for (const std::string_view key : written) handle.peek(key);
  }
  locks_.lock(execution.locks, written, LockMode::kExclusive);
  locks_.lock(execution.locks, read, LockMode::kFrozen);
  locks_.lock_keyspace(execution.locks, written.empty() ? LockMode::kFrozen : LockMode::kExclusive);
  if (transaction) memory_.promise(execution.memory_, guess_memory(*transaction, keyspace));
}

bool JobRunner::may_take_last_step(Execution& execution) {
  Call& call = *execution.call_;
  KeyAccess access;
  call.command.add_access(call.request, access);
  if (!admit(execution, access, LockTable::Defers::kToNobody)) return false;
  // What is due expires now. The job hears of members, and a whole input spoils its work.
  for (const std::string_view key : access.read) call.db.peek(key);
  return true;
}

Progress JobRunner::restart(Execution& execution) {
  if (execution.call_->must_restart && execution.spoiled_ < 2) ++execution.spoiled_;
  drop_job(execution);
  return Progress::kYielded;
}

void JobRunner::drop_job(Execution& execution) {
  if (execution.has_job() && execution.stop_ != Stop::kFinished)
    execution.call_->reply.discard_from(execution.call_->reply_start);
  execution.job_ = {};
  execution.call_space_.reset();
  execution.call_ = nullptr;
  execution.stop_ = Stop::kFinished;
  if (!execution.locks.is_empty()) locks_.release(execution.locks);
  memory_.give_up_turn(execution.memory_);
  if (!std::exchange(execution.has_paused_, false)) return;
  memory_.recount(execution.memory_, 0);
  memory_.promise(execution.memory_, 0);
  scheduler_.wake_all();
}

void JobRunner::end(Execution& execution) {
  drop_job(execution);
  execution.spoiled_ = 0;
  execution.memory_.is_queued = false;
}

}  // namespace venn
