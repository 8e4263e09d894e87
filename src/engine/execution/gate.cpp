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

}  // namespace

Progress Gate::check(const Caller& caller, const Request& request) {
  if (!is_well_formed(request.command, request.words))
    refuse_malformed(request.command, request.words);
  if (caller.applies_effects()) return Progress::kDone;
  const Command& command = *request.command;
  if (caller.needs_auth() && !command.has(kNoAuth)) throw CommandError(errors::kNoAuth);
  if (caller.is_restricted())
    caller.user->demand(caller, command, request.words, User::Occasion::kArrival);
  if (availability_.is_loading && needs_data(caller, command)) {
    if (command.has(kHealthCheck)) throw CommandError(errors::kLoading);
    return Progress::kWaiting;
  }

  unsigned flags = command.flags;
  if (caller.transaction) {
    if (command.has(kNoMulti)) throw CommandError(errors::kNotInTransaction);
    if (command.has(kRunsQueue)) flags |= caller.transaction->flags;
  }
  // Reading a shebang is worth its time only while writes must wait.
  if (is_writing_script(flags) && (availability_.is_paused() || availability_.is_shutting_down) &&
      !may_script_write(caller, request))
    flags &= ~unsigned{kChangesAllKeys};
  if (availability_.is_restricted() && is_held_back(caller, command, flags))
    return Progress::kWaiting;
  if (!check_route(caller, request)) return Progress::kWaiting;
  Progress progress = (flags & kWrite) != 0 ? check_write(flags) : Progress::kDone;
  if (is_writing_script(flags) && progress == Progress::kDone) progress = prepare_for_script();
  if (command.has(kHealthCheck)) check_disk();
  check_standing(caller, command);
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
  const RoomMaker::Room room =
      config_.maxmemory != 0 ? room_.make_room() : RoomMaker::Room::kEnough;
  found_memory_full_ = room == RoomMaker::Room::kNone;
  return room == RoomMaker::Room::kSoon ? Progress::kYielded : Progress::kDone;
}

Progress Gate::check_write(unsigned flags) {
  if (availability_.is_shutting_down || availability_.is_loading || availability_.is_restricted())
    return Progress::kWaiting;
  const bool needs_room = (flags & kGrows) != 0 && config_.maxmemory != 0;
  const RoomMaker::Room room = needs_room ? room_.make_room() : RoomMaker::Room::kEnough;
  if (room == RoomMaker::Room::kNone) throw CommandError(errors::kOutOfMemory);
  check_writable();
  return room == RoomMaker::Room::kSoon ? Progress::kYielded : Progress::kDone;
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

void Gate::check_standing(const Caller& caller, const Command& command) const {
  const bool only_follows = caller.role == Role::kReplica || caller.role == Role::kMonitor;
  if (only_follows && command.has(kRead | kWrite | kRunsScript))
    throw CommandError("ERR Replica can't interact with the keyspace");
  if (caller.only_listens() && !command.has(kSubscribed)) refuse_listener(command);
  if (is_stale() && !command.has(kStale)) throw CommandError(errors::kPrimaryDown);
}

bool Gate::is_stale() const {
  const bool is_cut_off = replication_.role.is_replica() && !replication_.upstream.is_up();
  return is_cut_off && !config_.replica_serve_stale_data;
}

}  // namespace venn
