#include "venn/engine/slices/job_runner.h"

#include "venn/engine/slices/due_members.h"

namespace venn {
namespace {

// A job that has allocated less than this never waits for memory.
constexpr int64_t kLittleMemory = int64_t{256} * 1024;

bool is_undoable(const Call& call) {
  return !call.has_changed_data && !call.command.has(kRunsQueue) && !call.detains_keys;
}

// Finding very many keys uses up a slice, and a pause, which pins them all in one step, would cost
// twice that again. Most such jobs can finish in that time, so they get it, once.
bool puts_off_first_pause(Call& call) {
  constexpr size_t kManyWords = 1024;
  if (call.request.size() < kManyWords || call.earliest_pause != 0) return false;
  call.earliest_pause = call.context.timer.end_of_slice_from_now() + (2 * call.nanoseconds);
  return true;
}

}  // namespace

Progress JobRunner::start(Execution& execution, Caller& caller, const Request& request) {
  if (budget_.limit() != 0 && !has_memory_for(execution, caller, *request.command))
    return Progress::kWaiting;
  execution.call_ =
      &execution.call_space_.emplace(invoker_.context(), caller, *request.command, request.words);
  execution.call_->may_pause = true;
  return run(execution);
}

Progress JobRunner::resume(Execution& execution) {
  Call& call = *execution.call_;
  if (call.input_changes != nullptr && call.db.may_have_due_members()) {
    if (!clear_due_members(call.db, call.command.keys.all(call.request), call.context.timer))
      return Progress::kYielded;
  }
  if (is_undoable(call) && !execution.is_blocked()) {
    try {
      if (!may_still_write(call) || call.must_restart) return restart(execution);
    } catch (const CommandError& refusal) {
      invoker_.fail(call, refusal);
      execution.stop_ = Stop::kFinished;
      return Progress::kDone;
    }
    // Catching up would be no quicker than starting again.
    const size_t flood = std::max<size_t>(execution.pinned_members_, 65536);
    if (call.input_changes != nullptr && call.input_changes->size() > flood)
      holds_.guard(execution.claim, call.command.keys_read(call.request));
    const bool needs_memory = execution.stop_ == Stop::kSliceOver && call.allocated > kLittleMemory;
    if (needs_memory && !takes_memory_turn(execution)) return Progress::kWaiting;
  }
  if (call.input_changes == nullptr) call.shared.now = execution.instant_;
  if (call.command.has(kRunsQueue))
    call.context.journal.take_up(std::exchange(execution.effects_, {}));
  return run(execution);
}

Progress JobRunner::run(Execution& execution) {
  Call& call = *execution.call_;
  do {
    if (execution.stop_ == Stop::kLastStep) {
      if (!may_take_last_step(execution)) return suspend(execution);
      if (call.must_restart) return restart(execution);
    }
    execution.stop_ = invoker_.run_slice(call, execution.job_);
  } while (execution.stop_ == Stop::kLastStep ||
           (execution.stop_ == Stop::kSliceOver && puts_off_first_pause(call)));

  if (execution.stop_ == Stop::kRestart) return restart(execution);
  return execution.stop_ == Stop::kFinished ? Progress::kDone : suspend(execution);
}

Progress JobRunner::suspend(Execution& execution) {
  Call& call = *execution.call_;
  const bool is_working = execution.stop_ == Stop::kSliceOver;
  if (!execution.has_paused_) {
    // Any number of clients could each be holding what one slice allocates.
    const bool is_hungry = is_working && is_undoable(call) && call.allocated > kLittleMemory;
    if (is_hungry && !takes_memory_turn(execution)) {
      execution.was_crowded_out_ = true;
      drop_job(execution);
      return Progress::kWaiting;
    }
    isolate(execution);
  }
  if (call.has_changed_data && call.input_changes != nullptr) {
    // Only its reply is left to write.
    call.input_changes = nullptr;
    execution.input_changes_.reset();
    holds_.release(execution.claim);
  }
  if (call.command.has(kRunsQueue)) execution.effects_ = call.context.journal.set_aside();

  const auto reply_size = static_cast<int64_t>(call.reply.position() - call.reply_start);
  budget_.recount_working(execution.working_memory_,
                          static_cast<size_t>(std::max<int64_t>(call.allocated - reply_size, 0)));
  if (!is_working) give_up_memory_turn(execution);
  return is_working ? Progress::kYielded : Progress::kWaiting;
}

// Nobody else has run since the job began, so its keys still have the values that it read.
void JobRunner::isolate(Execution& execution) {
  Call& call = *execution.call_;
  execution.has_paused_ = true;
  execution.instant_ = call.shared.now;
  if (call.command.has(kRunsQueue) && call.caller.transaction) {
    holds_.hold(execution.claim, call.caller.transaction->access());
    promised_memory_ += execution.promised_memory_;
    return;
  }
  if (call.has_changed_data) return;
  const Keys inputs = call.command.keys_read(call.request);
  for (const std::string_view key : inputs) {
    const Value* value = call.db.find_live(key);
    if (value == nullptr) continue;
    call.shared.reclaimer.pin(*execution.pinned_.emplace_back(value));
    execution.pinned_members_ += value->is_set() ? SetView(value).size() : 0;
  }
  if (call.detains_keys) {
    holds_.detain(execution.claim, inputs);
    return;
  }
  if (!call.command.has(kWrite)) return;
  execution.input_changes_ =
      std::make_unique<InputChanges>(call.shared, call.db, inputs, call.must_restart);
  call.input_changes = execution.input_changes_.get();
  if (execution.was_outrun_) holds_.guard(execution.claim, inputs);
}

// A write happens at its end, so the gate has its say until then.
bool JobRunner::may_still_write(const Call& call) {
  if (!call.command.has(kWrite) || call.caller.applies_effects()) return true;
  return gate_.check_route(call.caller, {&call.command, call.request}) &&
         gate_.check_write(call.command.flags) != Progress::kWaiting;
}

bool JobRunner::may_take_last_step(Execution& execution) {
  const Call& call = *execution.call_;
  KeyAccess access;
  call.command.add_access(call.request, access);
  if (!holds_.admits(execution.claim, access, Holds::Entry::kLastStep)) return false;
  // What is due expires now. The job hears of members, and a whole input voids its work.
  for (const std::string_view key : access.read) call.db.peek(key);
  return true;
}

Progress JobRunner::restart(Execution& execution) {
  execution.was_outrun_ |= execution.call_->must_restart;
  drop_job(execution);
  holds_.leave_line(execution.claim);
  return Progress::kYielded;
}

void JobRunner::drop_job(Execution& execution) {
  if (!execution.has_job()) return;
  Call& call = *execution.call_;
  if (execution.stop_ != Stop::kFinished) call.reply.discard_from(call.reply_start);
  execution.job_ = {};
  execution.stop_ = Stop::kFinished;
  if (std::exchange(execution.has_paused_, false)) {
    for (const Value* value : std::exchange(execution.pinned_, {}))
      call.shared.reclaimer.unpin(*value);
    execution.pinned_members_ = 0;
    execution.input_changes_.reset();

    budget_.recount_working(execution.working_memory_, 0);
    promised_memory_ -= execution.promised_memory_;
    scheduler_.wake_all();
  }
  execution.promised_memory_ = 0;
  execution.call_ = nullptr;
  give_up_memory_turn(execution);
}

void JobRunner::end(Execution& execution) {
  drop_job(execution);
  holds_.release(execution.claim);
  give_up_memory_turn(execution);
  execution.was_outrun_ = false;
  execution.was_crowded_out_ = false;
}

bool JobRunner::has_memory_for(Execution& execution, const Caller& caller, const Command& command) {
  constexpr size_t kBytesPerMember = 24;
  if (execution.was_crowded_out_) return takes_memory_turn(execution);
  const Keyspace& keyspace = invoker_.context().keyspace;
  if (!command.has(kRunsQueue) || !caller.transaction || !caller.transaction->is_heavy(keyspace))
    return true;
  const size_t guess = caller.transaction->weight(keyspace) * kBytesPerMember;
  if (promised_memory_ != 0 && budget_.used() + promised_memory_ + guess > budget_.limit())
    return false;
  execution.promised_memory_ = guess;
  return true;
}

bool JobRunner::takes_memory_turn(const Execution& execution) {
  if (!budget_.is_crowded()) return true;
  if (memory_turn_ == nullptr) memory_turn_ = &execution;
  return memory_turn_ == &execution;
}

void JobRunner::give_up_memory_turn(const Execution& execution) {
  if (memory_turn_ != &execution) return;
  memory_turn_ = nullptr;
  scheduler_.wake_all();
}

}  // namespace venn
