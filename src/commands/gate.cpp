#include "venn/commands/gate.h"

#include <fmt/format.h>

#include "venn/commands/engine.h"

namespace venn {
namespace {

constexpr size_t kMaxEchoed = 128;

// As far as a C string would go, which is what Redis echoes.
std::string_view echoed(std::string_view text, size_t most = kMaxEchoed) {
  return text.substr(0, std::min(most, text.find('\0')));
}

[[noreturn]] void refuse_unknown(Texts request) {
  std::string arguments;
  for (size_t i = 1; i < request.size() && arguments.size() < kMaxEchoed; ++i) {
    arguments += fmt::format("'{}' ", echoed(request[i], kMaxEchoed - arguments.size()));
  }
  throw CommandError(
      fmt::format("ERR unknown command '{}'{}{}", echoed(request[0]),
                  arguments.empty() ? "" : ", with args beginning with: ", arguments));
}

bool is_well_formed(const Command* command, Texts request) {
  return command != nullptr && (command->subcommands.empty() || request.size() == 1) &&
         command->accepts(request.size());
}

[[noreturn]] void refuse_malformed(const Command* command, Texts request) {
  if (command == nullptr) refuse_unknown(request);
  if (!command->subcommands.empty() && request.size() > 1) {
    throw CommandError(fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", echoed(request[1]),
                                   uppercase(command->name)));
  }
  throw CommandError(errors::wrong_arity(command->name));
}

void check_disk(const Engine& engine) {
  if (const std::string& refusal = engine.persistence.write_refusal(); !refusal.empty())
    throw CommandError(refusal);
}

void check_write(Engine& engine, unsigned flags) {
  const Config& config = engine.config;
  if ((flags & kGrows) != 0 && config.maxmemory != 0 && !engine.housekeeping.make_room())
    throw CommandError(errors::kOutOfMemory);
  check_disk(engine);
  if (config.replicaof) {
    if (config.replica_read_only) throw CommandError(errors::kReadOnly);
  } else if (config.min_replicas_to_write > 0 && config.min_replicas_max_lag > 0) {
    if (engine.replicas.count_good() < config.min_replicas_to_write)
      throw CommandError(errors::kNoReplicas);
  }
}

}  // namespace

void check_gate(Session& session, const Command* command, Texts request) {
  Engine& engine = session.engine;
  if (!is_well_formed(command, request)) refuse_malformed(command, request);
  if (session.applies_effects()) return;
  if (session.needs_auth() && !command->has(kNoAuth)) throw CommandError(errors::kNoAuth);

  unsigned flags = command->flags;
  if (session.transaction) {
    if (command->has(kNoMulti)) throw CommandError(errors::kNotInTransaction);
    if (command->name == "exec") flags |= session.transaction->flags;
  }
  if ((flags & kWrite) != 0) check_write(engine, flags);
  if (command->has(kHealthCheck)) check_disk(engine);
  if (session.role == Role::kReplica || session.role == Role::kMonitor) {
    if (command->has(kRead | kWrite))
      throw CommandError("ERR Replica can't interact with the keyspace");
  }
  if (session.subscriptions() > 0 && session.reply.protocol() == 2 && !command->has(kSubscribed)) {
    throw CommandError(
        fmt::format("ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT "
                    "/ RESET are allowed in this context",
                    command->name));
  }
  if (!engine.config.replica_serve_stale_data && engine.config.replicaof &&
      !engine.upstream.is_up() && !command->has(kStale)) {
    throw CommandError(errors::kPrimaryDown);
  }
}

}  // namespace venn
