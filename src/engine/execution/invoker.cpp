#include "venn/engine/execution/invoker.h"

#include "venn/engine/slices/parts.h"

namespace venn {
namespace {

// It may use all the room under the ceiling, since its writes may have begun.
bool is_writing_transaction(const Caller& caller) {
  return caller.transaction && (caller.transaction->flags & kWrite) != 0;
}

// Finding very many keys uses up a slice, and a pause, which clones and locks them all in one step,
// would cost twice that again. Most such jobs can finish in that time, so they get it, once.
bool puts_off_pause(const Call& call, Stop stop) {
  constexpr size_t kManyWords = 1024;
  return stop == Stop::kSliceOver && call.request.size() >= kManyWords &&
         call.earliest_pause == 0 && call.command.job_kind() != JobKind::kTransaction;
}

// Whether a write may destroy what an earlier part of its transaction failed to deliver.
bool endangers(const Transaction::Queued& queued, const KeyAccess& undelivered) {
  const Command& command = *queued.command;
  if (undelivered.read.empty() && !undelivered.sees_all) return false;
  if (!command.has(kWrite | kChangesAllKeys)) return false;
  if (undelivered.sees_all || command.has(kChangesAllKeys | kRunsScript)) return true;
  const Keys written = command.keys_written(queued.request.words());
  return std::ranges::find_first_of(written, undelivered.read) != written.end();
}

}  // namespace

template <typename Step>
Stop Invoker::run(Call& call, Step&& step) {
  call.changes_before = call.shared.changes;
  const size_t heap = call.shared.reclaimer.begin_step();
  Stop stop = Stop::kFinished;
  try {
    stop = step();
  } catch (const std::runtime_error& error) {
    fail(call, error);
  }
  if (call.shared.changes != call.changes_before) {
    call.has_changed_data = true;
    if (!call.states_effects) context_.journal.record(call.db.index(), call.request);
  }
  call.shared.reclaimer.end_step(heap);
  if (call.is_timed) call.nanoseconds += context_.timer.lap();
  observers_.after_step(call, stop == Stop::kFinished);
  if (stop == Stop::kFinished) observers_.on_command(call);
  return stop;
}

void Invoker::run_to_end(Call& call) {
  if (call.command.handler.start != nullptr) {
    Job job;
    run_slice(call, job);
    return;
  }
  run(call, [&] {
    call.command.handler.run(call);
    return Stop::kFinished;
  });
}

Stop Invoker::run_slice(Call& call, Job& job) {
  const auto slice = [&] {
    const size_t heap = context_.budget.used();
    call.heap_limit = heap_limit_for(call, heap);
    const auto start = call.command.handler.start;
    if (!job) job = start != nullptr ? start(call) : run_in_parts(call);
    const Stop stop = job.resume();
    if (stop == Stop::kFinished) return stop;
    const bool has_written = call.has_changed_data || call.shared.changes != call.changes_before;
    if (!call.snapshot && !has_written && call.command.job_kind() != JobKind::kTransaction &&
        !puts_off_pause(call, stop))
      call.snapshot = std::make_unique<Snapshot>(call.db, call.command.keys_read(call.request));
    call.allocated += static_cast<int64_t>(context_.budget.used() - heap);
    return stop;
  };
  const Stop stop = run(call, slice);
  if (!puts_off_pause(call, stop)) return stop;
  call.earliest_pause = context_.timer.end_of_slice_from_now() + (2 * call.nanoseconds);
  return run(call, slice);
}

size_t Invoker::heap_limit_for(const Call& call, size_t heap) const {
  const Caller& caller = call.caller;
  if (caller.applies_effects()) return SIZE_MAX;
  const MemoryBudget& budget = context_.budget;
  const size_t common = budget.heap_limit();
  if (!budget.is_bound_by_maxmemory() || caller.has_script_written ||
      is_writing_transaction(caller))
    return common;
  const size_t own = static_cast<size_t>(std::max<int64_t>(call.allocated, 0));
  return std::min(common, heap - std::min(heap, own) + budget.allowance());
}

Job Invoker::run_queue(Call& outer) {
  Caller& caller = outer.caller;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is one, as the caller has checked
  const Transaction& transaction = *caller.transaction;
  outer.may_pause &= transaction.may_pause;
  // Pausing makes others wait for its keys, so one that fits a slice of its own never does.
  outer.earliest_pause = context_.timer.end_of_slice_from_now();
  const size_t limit = caller.reply.limit();
  if (is_writing_transaction(caller))
    caller.reply.set_limit(std::max(
        limit,
        std::min(context_.budget.room(), static_cast<size_t>(outer.config.client_reply_limit))));
  KeyAccess undelivered;
  for (const Transaction::Queued& queued : transaction.queued) {
    co_await Job::Pause{outer.may_pause && context_.timer.is_slice_over(outer.earliest_pause),
                        Stop::kSliceOver};
    if (caller.applies_effects()) {
      const Translation translation = filter_.translate(caller, queued.request.words());
      if (translation.action == Translation::Action::kHalt) break;
      run_replacements(caller, translation);
      if (translation.action == Translation::Action::kReplace) continue;
    }
    if (!is_still_allowed(caller, queued, undelivered)) continue;
    Call call(context_, caller, *queued.command, queued.request.words());
    call.may_pause = outer.may_pause;
    call.earliest_pause = outer.earliest_pause;
    if (!call.command.is_job(call.request)) {
      run_to_end(call);
    } else {
      Job job;
      while (run_slice(call, job) != Stop::kFinished) co_await Job::Pause{true, Stop::kSliceOver};
    }
    if (!call.was_too_large) continue;
    std::ranges::copy(call.command.keys_read(call.request), std::back_inserter(undelivered.read));
    undelivered.sees_all |= call.command.has(kSeesAllKeys | kKeyPatterns | kRunsScript);
  }
  caller.reply.set_limit(limit);
  caller.end_transaction();
}

// The user's rights may have changed since the command was queued.
bool Invoker::is_still_allowed(Caller& caller, const Transaction::Queued& queued,
                               const KeyAccess& undelivered) try {
  if (caller.is_restricted())
    caller.user->demand(caller, *queued.command, queued.request.words(), User::Occasion::kExec);
  if (endangers(queued, undelivered))
    throw CommandError(
        "ERR not run, because an earlier reply about its keys was too large to deliver");
  return true;
} catch (const CommandError& refusal) {
  ++queued.command->stats.rejected;
  reply_error(caller, {queued.command, queued.request.words()}, refusal.what());
  return false;
}

void Invoker::run_replacements(Caller& caller, const Translation& translation) {
  for (const Translation::Command& command : translation.commands) {
    const std::vector<std::string_view> words(command.begin(), command.end());
    Call call(context_, caller, *filter_.resolve(words), words);
    run_to_end(call);
  }
}

void Invoker::fail(Call& call, const std::runtime_error& error) {
  call.reply.discard_from(call.reply_start);
  ++call.command.stats.failed;
  const bool is_too_large = dynamic_cast<const ReplyTooLarge*>(&error) != nullptr;
  call.was_too_large = is_too_large || dynamic_cast<const NeedsTooMuchMemory*>(&error) != nullptr;
  // It may be the replies that the client has left unread that are too large, and not this one.
  // Inside a transaction, those may be its own earlier elements.
  if (is_too_large && !call.caller.transaction && call.caller.output.size() > call.reply.room())
    call.caller.is_too_far_behind = true;
  const bool is_for_memory =
      is_too_large && std::cmp_less(call.reply.limit(), call.config.client_reply_limit);
  reply_error(call.caller, {&call.command, call.request},
              is_for_memory ? errors::kNeedsTooMuchMemory : error.what());
}

void Invoker::reply_error(Caller& caller, const Request& request, std::string_view error) {
  if (caller.applies_effects()) {
    ++stats_.failed_effects;
    filter_.on_failure(caller, request.words, error);
  }
  stats_.count_error(error);
  caller.reply.error(error);
}

}  // namespace venn
