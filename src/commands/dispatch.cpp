#include "venn/commands/dispatch.h"

#include "venn/commands/engine.h"
#include "venn/commands/gate.h"

namespace venn {
namespace {

void fail(Session& session, const Command* command, Texts request, std::string_view error) {
  if (session.applies_effects())
    session.engine.foreign_effects.on_failure(session, command, request, error);
  reply_error(session, error);
}

void reject(Session& session, Command* command, Texts request, std::string_view error) {
  // A web page made a browser send this. What follows could be a valid command.
  if (is_word(request[0], "post") || is_word(request[0], "host:")) {
    session.engine.log.warning("Closing client " + session.peer.address +
                               ": it speaks HTTP, as in a cross-protocol attack");
    session.close();
    return;
  }
  if (command != nullptr) ++command->stats.rejected;
  if (command != nullptr && command->name == "exec") {
    session.end_transaction();
    fail(session, command, request,
         "EXECABORT Transaction discarded because of: " +
             std::string(error.substr(error.starts_with("ERR ") ? 4 : 0)));
    return;
  }
  // A command that is skipped for its foreign type leaves the rest of its transaction to apply.
  if (session.transaction && !session.applies_effects()) session.transaction->is_doomed = true;
  fail(session, command, request, error);
}

// Runs a handler, or a slice of one, and does what must follow.
template <typename Step>
Stop run_step(Call& call, Step&& step) {
  Engine& engine = call.engine;
  const uint64_t changes = call.shared.changes;
  Stop stop = Stop::kFinished;
  try {
    stop = step();
  } catch (const std::runtime_error& error) {
    call.reply.discard_from(call.reply_start);
    // It is not this reply that is too large, but those that the client has left unread. Inside
    // EXEC, those may be its own earlier elements.
    if (dynamic_cast<const ReplyTooLarge*>(&error) != nullptr && !call.session.transaction &&
        call.session.output.size() > call.reply.room()) {
      call.session.enforce_output_limit(SIZE_MAX);
    }
    ++call.command.stats.failed;
    fail(call.session, &call.command, call.request, error.what());
  }
  if (call.shared.changes != changes && !call.states_effects)
    engine.journal.record(call.db.index(), call.request);
  call.nanoseconds += engine.timer.lap();
  if (stop == Stop::kFinished) engine.observers.on_command(call);
  return stop;
}

void run_to_end(Call& call) {
  run_step(call, [&] {
    if (call.command.handler.start != nullptr) return call.command.handler.start(call).resume();
    call.command.handler.run(call);
    return Stop::kFinished;
  });
}

bool resume_job(Session& session, Call& call) {
  // Only eviction needs the figure, and not every allocator gives it cheaply.
  const auto heap_size = [&, is_wanted = call.config.maxmemory != 0] {
    return is_wanted ? static_cast<int64_t>(call.engine.memory().allocated()) : 0;
  };
  const int64_t heap_before = heap_size();
  const Stop stop = run_step(call, [&] {
    if (!session.job) session.job = call.command.handler.start(call);
    return session.job.resume();
  });
  if (stop == Stop::kFinished) {
    session.engine.scheduler.end_job(session);
  } else {
    session.engine.scheduler.suspend_job(session, call, stop, heap_size() - heap_before);
  }
  return stop == Stop::kFinished;
}

bool begin(Session& session, Command* command, Texts request) {
  Scheduler& scheduler = session.engine.scheduler;
  try {
    check_gate(session, command, request);
  } catch (const CommandError& error) {
    reject(session, command, request, error.what());
    return true;
  }
  session.last_command = command;
  if (session.transaction && !command->has(kUnqueued)) {
    session.transaction->add(*command, request);
    session.reply.status("QUEUED");
    return true;
  }
  if (scheduler.has_jobs() && scheduler.wait_if_held(session, *command, request)) return false;

  if (command->handler.start == nullptr || session.role == Role::kReplay) {
    Call call(session, *command, request);
    run_to_end(call);
    return true;
  }
  Call& call = session.call.emplace(session, *command, request);
  call.may_pause = true;
  return resume_job(session, call);
}

bool begin_effect(Session& session, Command* command, Texts request) {
  const auto key = session.engine.foreign_effects.key_to_delete(session, request);
  if (!key) return begin(session, command, request);
  const auto deletion = std::to_array<std::string_view>({"DEL", *key});
  return begin(session, session.engine.commands.resolve(deletion), deletion);
}

}  // namespace

bool dispatch(Session& session, Command* command, Texts request) {
  Engine& engine = session.engine;
  SharedState& shared = engine.keyspace.shared();
  engine.timer.advance_keyspace_time();
  shared.overdue = session.applies_effects() ? Overdue::kKeep : engine.overdue_for_clients();
  // The other end of a replication link expects no replies, only the stream.
  const bool is_silent = session.applies_effects() || session.role == Role::kReplica;
  const uint64_t reply_start = session.sendable_end();
  const uint64_t changes = shared.changes;

  bool finished = false;
  if (session.call) {
    finished = resume_job(session, *session.call);
  } else if (session.applies_effects()) {
    finished = begin_effect(session, command, request);
  } else {
    finished = begin(session, command, request);
  }
  engine.journal.commit();
  if (!finished) return false;

  engine.scheduler.stop_waiting(session);
  if (shared.changes != changes) session.written_offset = engine.stream.offset();
  if (is_silent) {
    session.reply.discard_from(reply_start);
  } else if (shared.changes != changes && engine.persistence.is_logging() && !command->has(kRead)) {
    if (session.unlogged_replies.empty()) engine.awaiting_log.push_back(session.id);
    session.unlogged_replies.emplace_back(reply_start, session.reply.position());
  }
  return true;
}

void run_queued(Session& session, Command& command, Texts request) {
  Call call(session, command, request);
  run_to_end(call);
}

void reply_error(Session& session, std::string_view error) {
  session.engine.stats.count_error(error);
  session.reply.error(error);
}

}  // namespace venn
