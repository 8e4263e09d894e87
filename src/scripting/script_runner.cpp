#include "venn/scripting/script_runner.h"

#include <fmt/format.h>

#include "venn/engine/execution/left_out.h"

namespace venn::scripting {
namespace {

constexpr std::string_view kKilled = "ERR Script killed by user with SCRIPT KILL...";

Host::Lookup classify(const Command* command, Texts words) {
  if (command == nullptr || (!command->subcommands.empty() && words.size() > 1))
    return Host::Lookup::kUnknown;
  return command->accepts(words.size()) ? Host::Lookup::kRunnable : Host::Lookup::kWrongArity;
}

}  // namespace

ScriptRunner::ScriptRunner(const CommandTable& commands, const Gate& gate, Invoker& invoker,
                           Observers& observers, Availability& availability, Log& log)
    : scripts(invoker.context().keyspace.shared().environment.hasher,
              invoker.context().config.lua_enable_deprecated_api ? DeprecatedApi::kEnabled
                                                                 : DeprecatedApi::kHidden),
      commands_(commands),
      gate_(gate),
      invoker_(invoker),
      observers_(observers),
      availability_(availability),
      log_(log),
      caller_(Role::kScript, invoker.context().keyspace[0]) {
  caller_.peer.address = "lua";
}

void ScriptRunner::run(Call& call, const Script& script, Texts keys, Texts arguments) {
  const bool is_replayed = call.caller.applies_effects();
  run_.script = gate_.check_script(call.caller, {&call.command, call.request}, script.flags);
  const size_t memory_limit = std::min(static_cast<size_t>(call.config.script_memory_limit),
                                       scripts.memory_usage() + (call.context.budget.room() / 2));
  struct Ending {
    ScriptRunner& runner;
    ~Ending() { runner.end(); }
  } const ending{*this};
  begin(call);
  try {
    scripts.run(script, {keys, arguments, *this, call.reply, memory_limit, is_replayed});
  } catch (const ScriptError& error) {
    if (run_.has_failed_to_allocate) throw std::bad_alloc();
    // Old versions of Redis logged a script that had written, even if it then failed.
    if (is_replayed && !caller_.has_script_written) throw;
    reply_error(error.what(), error.is_counted);
  }
  if (run_.has_failed_to_allocate) throw std::bad_alloc();
  if (!run_.missing_command.empty())
    throw CommandError("ERR the script runs the command " + run_.missing_command);
}

void ScriptRunner::begin(Call& call) {
  const int64_t threshold = call.config.busy_reply_threshold;
  const bool takes_breaks = threshold != 0 && call.caller.role != Role::kReplay;
  run_.call = &call;
  run_.reply_limit = call.reply.limit();
  run_.next_break = takes_breaks ? call.context.timer.steady_milliseconds() + threshold : INT64_MAX;
  caller_.has_script_written = run_.has_failed = run_.is_killed = false;
  run_.missing_command.clear();
  call.states_effects = true;  // each of its commands states its own
  caller_.id = call.caller.id;
  caller_.user = call.caller.user;
  caller_.db = call.caller.db;
  caller_.moment = call.caller.moment;
  caller_.reply.set_limit(
      std::min(call.reply.limit(), static_cast<size_t>(call.config.script_memory_limit)));
  observers_.on_script_start(call);
}

void ScriptRunner::end() {
  run_.call->reply.set_limit(run_.reply_limit);
  run_.call->context.journal.send_to({});
  if (std::exchange(availability_.is_busy, false)) {
    run_.call->caller.is_busy = false;
    log_.notice("The slow script has ended");
  }
  run_.call = nullptr;
  caller_.output.consume(caller_.output.size());
  if (!long_reply_.empty()) std::string().swap(long_reply_);
}

void ScriptRunner::kill() {
  if (run_.call == nullptr) throw CommandError("NOTBUSY No scripts in execution right now.");
  if (run_.call->caller.applies_effects()) {
    throw CommandError(
        "UNKILLABLE The busy script was sent by a master instance in the context of replication "
        "and cannot be killed.");
  }
  if (caller_.has_script_written) {
    throw CommandError(
        "UNKILLABLE Sorry the script already executed write commands against the dataset. You can "
        "either wait the script termination or kill the server in a hard way using the SHUTDOWN "
        "NOSAVE command.");
  }
  run_.is_killed = true;
}

std::string_view ScriptRunner::call(Texts sent, const CallOptions& options) {
  caller_.output.consume(caller_.output.size());
  caller_.reply.set_protocol(options.protocol);
  const auto [command, words, bytes] = request_from(sent);
  try {
    check_command(command, words);
  } catch (const CommandError& error) {
    if (command != nullptr) ++command->stats.rejected;
    invoker_.reply_error(caller_, {command, words}, error.what());
    return last_reply();
  }
  run_.call->context.journal.send_to({options.reaches_log, options.reaches_replicas});
  try {
    run_command(*command, words);
  } catch (const std::bad_alloc&) {
    // The command may be half done. Lua would make this an error that the script could catch.
    run_.has_failed_to_allocate = run_.is_killed = true;
    throw;
  }
  return last_reply();
}

Host::Lookup ScriptRunner::look_up(Texts sent) {
  const auto [command, words, bytes] = request_from(sent);
  const Lookup found = classify(command, words);
  if (found != Lookup::kRunnable || !caller_.is_restricted()) return found;
  return caller_.user->may_run(*command, words) ? found : Lookup::kDenied;
}

void ScriptRunner::reply_error(std::string_view error, bool is_counted) {
  Call& outer = *run_.call;
  if (!std::exchange(run_.has_failed, true)) ++outer.command.stats.failed;
  is_counted || outer.caller.applies_effects()
      ? outer.reply.error(error)
      : invoker_.reply_error(outer.caller, {&outer.command, outer.request}, error);
}

Request ScriptRunner::request_from(Texts words) {
  const Sender sender = run_.call->caller.applies_effects() ? Sender::kServer : Sender::kClient;
  return commands_.request_from(words, sender, spare_words_);
}

void ScriptRunner::check_command(Command* command, Texts words) {
  const Call& outer = *run_.call;
  const bool is_replayed = outer.caller.applies_effects();
  if (run_.is_killed) throw CommandError(kKilled);
  const Lookup found = classify(command, words);
  if (found == Lookup::kUnknown) {
    if (is_replayed) run_.missing_command = quote(uppercase(words[0].substr(0, 64)));
    throw CommandError("ERR Unknown Redis command called from script" + why_left_out(words[0]));
  }
  if (found == Lookup::kWrongArity)
    throw CommandError("ERR Wrong number of args calling Redis command from script");
  gate_.check_in_script(run_.script, caller_, {command, words});
}

// The time of a brief command is not worth a look at the clock, and counts as the script's alone.
void ScriptRunner::run_command(Command& command, Texts words) {
  Call& outer = *run_.call;
  Call inner(outer.context, caller_, command, words);
  inner.is_timed = !command.has(kBrief);
  if (inner.is_timed) outer.nanoseconds += outer.context.timer.lap();
  if (command.has(kWrite) && !std::exchange(caller_.has_script_written, true)) {
    // Its reply may hold the last copy of what it deletes, so only the ceiling may refuse it.
    const size_t room = outer.context.budget.room();
    if (outer.reply.room() != 0) outer.reply.set_limit(std::max(run_.reply_limit, room));
    caller_.reply.set_limit(
        std::min({room / 4, static_cast<size_t>(outer.config.client_reply_limit),
                  static_cast<size_t>(outer.config.script_memory_limit)}));
  }
  invoker_.run_to_end(inner);
  outer.nanoseconds += inner.nanoseconds;
  // A few instructions of Lua may be many heavy commands.
  if (inner.is_timed && outer.context.timer.steady_milliseconds() >= run_.next_break) take_break();
}

std::string_view ScriptRunner::last_reply() {
  OutputBuffer& output = caller_.output;
  std::string_view piece;
  output.peek(output.position(), {&piece, 1});
  if (piece.size() == output.size()) return piece;
  long_reply_.clear();
  long_reply_.reserve(output.size());
  while (!output.peek(output.position(), {&piece, 1}).empty()) {
    long_reply_ += piece;
    output.consume(piece.size());
  }
  return long_reply_;
}

bool ScriptRunner::may_continue() {
  if (run_.call->context.timer.current_steady_milliseconds() >= run_.next_break) take_break();
  return !run_.is_killed;
}

// Those who are served meanwhile must leave the script's effects as they are.
void ScriptRunner::take_break() {
  Call& outer = *run_.call;
  const CallContext& context = outer.context;
  if (!std::exchange(availability_.is_busy, true)) {
    outer.caller.is_busy = true;
    log_.warning(fmt::format("A script of client {} has run past busy-reply-threshold",
                             outer.caller.peer.address));
  }
  outer.nanoseconds += context.timer.lap();
  Effects effects = context.journal.set_aside();
  serve_others();
  context.journal.take_up(std::move(effects));
  if (availability_.has_stopped) context.journal.close();
  const auto& transaction = outer.caller.transaction;
  const bool is_part_of_write =
      caller_.has_script_written || (transaction && (transaction->flags & kWrite) != 0);
  const bool delays_shutdown = availability_.is_shutting_down && !is_part_of_write;
  run_.is_killed |= availability_.has_stopped || delays_shutdown;
  run_.next_break = context.timer.current_steady_milliseconds() + 1;
}

}  // namespace venn::scripting
