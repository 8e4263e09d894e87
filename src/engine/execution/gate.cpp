#include "venn/engine/execution/gate.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/engine/execution/left_out.h"

namespace venn {
namespace {

constexpr size_t kMaxEchoed = 128;

// As far as a C string would go, which is what Redis echoes.
std::string_view echoed(std::string_view text, size_t most = kMaxEchoed) {
  return text.substr(0, std::min(most, text.find('\0')));
}

// A misspelt or disabled command has no row to say where its secrets are.
bool may_be_password(Texts request, size_t at) {
  const std::string before = lowercase(echoed(request[at - 1]));
  const std::string further = at > 1 ? lowercase(echoed(request[at - 2])) : "";
  return before.ends_with("pass") || before.ends_with("auth") || further == "auth" ||
         further == "auth2" || request[at].starts_with('>') || request[at].starts_with('<');
}

[[noreturn]] void refuse_unknown(Texts request) {
  std::string arguments;
  for (size_t i = 1; i < request.size() && arguments.size() < kMaxEchoed; ++i) {
    const std::string_view word = may_be_password(request, i) ? "(redacted)" : request[i];
    arguments += fmt::format("'{}' ", echoed(word, kMaxEchoed - arguments.size()));
  }
  throw CommandError(
      fmt::format("ERR unknown command '{}'{}{}", echoed(request[0]),
                  arguments.empty() ? "" : ", with args beginning with: ", arguments));
}

[[noreturn]] void refuse_listener(const Command& command) {
  throw CommandError(
      fmt::format("ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT "
                  "/ RESET are allowed in this context",
                  command.name));
}

bool is_writing_script(unsigned flags) {
  return (flags & kRunsScript) != 0 && (flags & kChangesAllKeys) != 0;
}

bool needs_data(const Caller& caller, const Command& command) {
  if (!command.has(kRunsQueue) || !caller.transaction) return !command.has(kWhileLoading);
  return std::ranges::any_of(caller.transaction->queued, [](const Transaction::Queued& queued) {
    return !queued.command->has(kWhileLoading);
  });
}

bool is_well_formed(const Command* command, Texts request) {
  return command != nullptr && (command->subcommands.empty() || request.size() == 1) &&
         command->accepts(request.size());
}

[[noreturn]] void refuse_malformed(const Command* command, Texts request) {
  std::string name(echoed(request[0]));
  if (command != nullptr && request.size() > 1) name.append("|").append(echoed(request[1]));
  if (const std::string reason = why_left_out(name); !reason.empty())
    throw CommandError(fmt::format("ERR unknown command '{}'{}", name, reason));
  if (command == nullptr) refuse_unknown(request);
  if (!command->subcommands.empty() && request.size() > 1) {
    throw CommandError(fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", echoed(request[1]),
                                   uppercase(command->name)));
  }
  throw CommandError(errors::wrong_arity(command->name));
}

unsigned flags_with_queue(const Caller& caller, const Command& command) {
  const bool runs_queue = caller.transaction && command.has(kRunsQueue);
  return runs_queue ? command.flags | caller.transaction->flags : command.flags;
}

bool edits_members(const Command& command) {
  static const Categories kOfCollections =
      category_named("set") | category_named("sortedset") | category_named("hash");
  return command.has(kWrite) && (command.categories & kOfCollections) != 0;
}

void check_effect(const Caller& caller, const Command& command, const MemoryBudget& budget) {
  if (!command.has(kGrows) && !edits_members(command)) return;
  if (caller.role == Role::kReplay ? budget.is_file_past_ceiling()
                                   : budget.is_stream_past_ceiling())
    throw CommandError(errors::kPastCeiling);
}

// A script that has begun to write may pass the data's limit, but must leave room for a save.
bool is_too_full_for_script(const MemoryBudget& budget) {
  return !budget.fits(budget.data() > budget.data_limit() ? 32 * kMebibyte : 0);
}

}  // namespace

Progress Gate::check(const Caller& caller, const Request& request) {
  if (!is_well_formed(request.command, request.words))
    refuse_malformed(request.command, request.words);
  const Command& command = *request.command;
  if (caller.applies_effects()) {
    check_effect(caller, command, budget_);
    return Progress::kDone;
  }
  if (caller.needs_auth() && !command.has(kNoAuth)) throw CommandError(errors::kNoAuth);
  if (caller.is_restricted())
    caller.user->demand(caller, command, request.words, User::Occasion::kArrival);
  if (availability_.is_loading && needs_data(caller, command)) {
    if (command.has(kHealthCheck)) throw CommandError(errors::kLoading);
    return Progress::kWaiting;
  }

  if (caller.transaction && command.has(kNoMulti)) throw CommandError(errors::kNotInTransaction);
  unsigned flags = flags_with_queue(caller, command);
  // Reading a shebang is worth its time only while writes must wait.
  if (is_writing_script(flags) && (availability_.is_paused() || availability_.is_shutting_down) &&
      !may_script_write(caller, request))
    flags &= ~unsigned{kChangesAllKeys};
  if (availability_.is_restricted() && is_held_back(caller, command, flags))
    return Progress::kWaiting;
  if (!check_route(caller, request)) return Progress::kWaiting;
  Progress progress = (flags & kWrite) != 0 ? check_write(flags) : Progress::kDone;
  if (is_writing_script(flags) && progress == Progress::kDone) progress = prepare_for_script();
  if ((flags & kGrows) != 0) check_request_fits(caller, request);
  if ((flags & (kWrite | kGrows)) == kWrite) check_removal(caller, command);
  if (command.has(kHealthCheck)) check_disk();
  check_caller_state(caller, command);
  return progress;
}

bool Gate::is_held_back(const Caller& caller, const Command& command, unsigned flags) const {
  if (availability_.is_busy && !command.has(kWhileBusy)) throw CommandError(errors::kBusy);
  if (!availability_.is_paused() || availability_.is_busy || caller.role == Role::kReplica)
    return false;
  const bool may_write = (flags & (kWrite | kCaches | kAnnounces)) != 0 || is_writing_script(flags);
  return may_write || availability_.pause == Pause::kAll;
}

bool Gate::may_script_write(const Caller& caller, const Request& request) const {
  if (!request.command->has(kRunsQueue) || !caller.transaction)
    return !declares_no_writes(request.words);
  return std::ranges::any_of(caller.transaction->queued, [&](const Transaction::Queued& queued) {
    return is_writing_script(queued.command->flags) && !declares_no_writes(queued.request.words());
  });
}

Progress Gate::prepare_for_script() {
  if (availability_.is_shutting_down) return Progress::kWaiting;
  const Evictor::Room room = evictor_.make_room();
  found_memory_full_ = room == Evictor::Room::kNone;
  return room == Evictor::Room::kSoon ? Progress::kYielded : Progress::kDone;
}

Progress Gate::check_write(unsigned flags) {
  if (availability_.is_shutting_down || availability_.is_loading || availability_.is_restricted())
    return Progress::kWaiting;
  const Evictor::Room room = (flags & kGrows) != 0 ? evictor_.make_room() : Evictor::Room::kEnough;
  if (room == Evictor::Room::kNone) refuse_for_memory();
  check_writable();
  return room == Evictor::Room::kSoon ? Progress::kYielded : Progress::kDone;
}

// Its arguments become data, and are copied on their way to the log and to replicas.
void Gate::check_request_fits(const Caller& caller, const Request& request) const {
  const bool is_queue = request.command->has(kRunsQueue) && caller.transaction;
  const size_t copies = persistence_.is_logging() || replication_.history.is_active() ? 4 : 1;
  if (!budget_.fits(copies * (is_queue ? caller.transaction->bytes : request.bytes.size())))
    throw NeedsTooMuchMemory();
}

void Gate::check_removal(const Caller& caller, const Command& command) const {
  if (evictor_.may_remove_members()) return;
  const auto edits = [](const Transaction::Queued& each) { return edits_members(*each.command); };
  const bool is_queue = command.has(kRunsQueue) && caller.transaction;
  if (is_queue ? std::ranges::any_of(caller.transaction->queued, edits) : edits_members(command))
    throw CommandError(errors::kRemovalsGrow);
}

void Gate::check_expiry(const Caller& caller, Texts keys) const {
  if (evictor_.may_remove_members()) return;
  for (const std::string_view key : keys) {
    const Value* value = caller.db->find(key);
    if (value != nullptr && value->has_pieces() && SetView(value).has_due(caller.moment.now))
      throw CommandError(errors::kRemovalsGrow);
  }
}

void Gate::refuse_for_memory() const {
  throw CommandError(budget_.is_bound_by_maxmemory() ? errors::kOutOfMemory
                                                     : errors::kDataAtCeiling);
}

void Gate::check_writable() const {
  check_disk();
  if (replication_.role.is_replica()) {
    if (config_.replica_read_only) throw CommandError(errors::kReadOnly);
  } else if (config_.min_replicas_to_write > 0 && config_.min_replicas_max_lag > 0) {
    if (replication_.replicas.count_good() < config_.min_replicas_to_write)
      throw CommandError(errors::kNoReplicas);
  }
}

void Gate::check_disk() const {
  if (const std::string& refusal = persistence_.write_refusal(); !refusal.empty())
    throw CommandError(refusal);
}

void Gate::check_caller_state(const Caller& caller, const Command& command) const {
  const bool only_follows = caller.role == Role::kReplica || caller.role == Role::kMonitor;
  if (only_follows && command.has(kRead | kWrite | kRunsScript))
    throw CommandError("ERR Replica can't interact with the keyspace");
  if (caller.only_listens() && !command.has(kSubscribed)) refuse_listener(command);
  if (is_stale() && !command.has(kStale)) throw CommandError(errors::kPrimaryDown);
}

// A script with a shebang is refused whole, or not at all.
Gate::RunningScript Gate::check_script(const Caller& client, const Request& request,
                                       const ScriptFlags& flags) const {
  RunningScript script{&client, request.command->has(kRead), flags, {}};
  if (client.applies_effects()) return script;
  if (flags.no_cluster && router != nullptr)
    throw CommandError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
  if (is_stale() && !flags.allow_stale) throw CommandError(errors::kPrimaryDown);
  if (router != nullptr) script.slot = router->slot_for(client, request);
  if (!flags.declared || flags.no_writes) return script;
  if (script.is_read_only)
    throw CommandError("ERR Can not execute a script with write flag using *_ro command.");
  if (found_memory_full_ && !flags.allow_oom) refuse_for_memory();
  check_writable();
  return script;
}

void Gate::check_in_script(RunningScript& script, const Caller& caller,
                           const Request& request) const {
  const Command& command = *request.command;
  const ScriptFlags& flags = script.flags;
  if (command.has(kNoScript))
    throw CommandError("ERR This Redis command is not allowed from script");
  if (script.client->applies_effects()) return;
  if (caller.is_restricted())
    caller.user->demand(caller, command, request.words, User::Occasion::kScript);
  // A script without a shebang may use any slots that this node serves.
  const auto slot =
      router != nullptr ? router->check_in_script(*script.client, request) : std::nullopt;
  if (!script.slot) script.slot = slot;
  if (slot && slot != script.slot && flags.declared && !flags.allow_cross_slot_keys)
    throw CommandError("ERR Script attempted to access keys that do not hash to the same slot");
  if (flags.allow_stale && is_stale() && !command.has(kStale))
    throw CommandError("ERR Can not execute the command on a stale replica");
  if (!command.has(kWrite | kCaches | kAnnounces)) return;
  if (flags.no_writes || script.is_read_only)
    throw CommandError("ERR Write commands are not allowed from read-only scripts.");
  if (command.has(kGrows) && is_too_full_for_script(budget_))
    throw CommandError(errors::kDataAtCeiling);
  if (!command.has(kGrows)) check_removal(caller, command);
  // Once it has begun to write, stopping it would do more harm than letting it finish.
  if (!command.has(kWrite) || caller.has_script_written || flags.declared) return;
  if (command.has(kGrows) && found_memory_full_) refuse_for_memory();
  check_writable();
}

bool Gate::is_stale() const {
  const bool is_cut_off = replication_.role.is_replica() && !replication_.upstream.is_up();
  return is_cut_off && !config_.replica_serve_stale_data;
}

}  // namespace venn
