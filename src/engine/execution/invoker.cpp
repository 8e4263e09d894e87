#include "venn/engine/execution/invoker.h"

namespace venn {
namespace {

// Once admitted it gets the memory that it needs: it may delete what a failed part was to deliver.
bool is_writing_transaction(const Caller& caller) {
  return caller.transaction && (caller.transaction->flags & kWrite) != 0;
}

}  // namespace

template <typename Step>
Stop Invoker::run(Call& call, Step&& step) {
  const uint64_t changes = call.shared.changes;
  Stop stop = Stop::kFinished;
  try {
    stop = step();
  } catch (const std::runtime_error& error) {
    fail(call, error);
  }
  if (call.shared.changes != changes) {
    call.has_changed_data = true;
    if (!call.states_effects) context_.journal.record(call.db.index(), call.request);
  }
  if (call.is_timed) call.nanoseconds += context_.timer.lap();
  observers_.after_step(call, stop == Stop::kFinished);
  if (stop == Stop::kFinished) observers_.on_command(call);
  return stop;
}

void Invoker::run_to_end(Call& call) {
  run(call, [&] {
    if (call.command.handler.start != nullptr) return call.command.handler.start(call).resume();
    call.command.handler.run(call);
    return Stop::kFinished;
  });
}

Stop Invoker::run_slice(Call& call, Job& job) {
  // Not every allocator gives its figure cheaply.
  const bool is_metered = budget_.limit() != 0;
  const auto heap_size = [&] { return is_metered ? static_cast<int64_t>(budget_.used()) : 0; };
  const bool may_fail = is_metered && !call.has_changed_data && !call.command.has(kRunsQueue) &&
                        !call.detains_keys && !is_writing_transaction(call.caller);
  const int64_t heap_before = heap_size();
  const Stop stop = run(call, [&] {
    if (may_fail && std::cmp_greater(call.allocated, budget_.allowance()))
      throw CommandError(errors::kNeedsTooMuchMemory);
    if (!job) job = call.command.handler.start(call);
    return job.resume();
  });
  call.allocated += heap_size() - heap_before;
  return stop;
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
    caller.reply.set_limit(std::max(limit, static_cast<size_t>(outer.config.client_reply_limit)));
  for (const Transaction::Queued& queued : transaction.queued) {
    co_await Job::Pause{outer.may_pause && context_.timer.is_slice_over(outer.earliest_pause),
                        Stop::kSliceOver};
    if (caller.applies_effects()) {
      const Translation translation = filter_.translate(caller, queued.request.words());
      if (translation.action == Translation::Action::kHalt) break;
      run_replacements(caller, translation);
      if (translation.action == Translation::Action::kReplace) continue;
    }
    if (caller.is_restricted() && !is_still_allowed(caller, queued)) continue;
    Call call(context_, caller, *queued.command, queued.request.words());
    if (call.command.handler.start == nullptr) {
      run_to_end(call);
      continue;
    }
    call.may_pause = outer.may_pause;
    call.earliest_pause = outer.earliest_pause;
    Job job;
    while (run_slice(call, job) != Stop::kFinished) co_await Job::Pause{true, Stop::kSliceOver};
  }
  caller.reply.set_limit(limit);
  caller.end_transaction();
}

// The user's rights may have changed since the command was queued.
bool Invoker::is_still_allowed(Caller& caller, const Transaction::Queued& queued) try {
  caller.user->demand(caller, *queued.command, queued.request.words(), User::Occasion::kExec);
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
