#include <fmt/format.h>

#include "venn/commands/client_name.h"
#include "venn/commands/engine.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"

namespace venn::families {
namespace {

void replicaof(Call& call) {
  const auto host = call.args.next();
  std::optional<Address> primary;
  if (!is_word(host, "no") || !call.args.accept("one")) {
    if (call.session.role == Role::kReplica)
      throw CommandError("ERR Command is not valid when client is a replica.");
    primary = {std::string(checked_label(host, "Host names")),
               call.args.integer_in(0, UINT16_MAX, "ERR Invalid master port")};
  }
  Upstream& upstream = call.engine.upstream;
  if (primary != call.config.replicaof || upstream.state == Upstream::State::kHalted) {
    upstream.follow(std::move(primary));
  } else if (primary) {
    call.reply.status("OK Already connected to specified master");
    return;
  }
  call.reply.ok();
}

void check_can_sync(const Call& call) {
  if (call.config.replicaof && !call.engine.upstream.is_up())
    throw CommandError("NOMASTERLINK Can't SYNC while not connected with my master");
}

void full_sync(Call& call) {
  if (call.session.role != Role::kClient) return;
  check_can_sync(call);
  call.engine.replicas.of(call.session).speaks_psync = call.command.name == "psync";
  call.engine.replicas.request_snapshot(call.session);
}

void psync(Call& call) {
  if (call.session.role != Role::kClient) return;
  check_can_sync(call);
  const auto id = call.args.next();
  const int64_t next_offset = call.args.integer();
  call.args.expect_end();
  if (const auto missed =
          next_offset > 0 ? call.engine.stream.bytes_after(id, next_offset - 1) : std::nullopt) {
    call.engine.replicas.resume(call.session, *missed);
    return;
  }
  if (id != "?") ++call.engine.stats.refused_partial_syncs;
  full_sync(call);
}

void describe_replica(Replica& replica, std::string_view option, std::string_view value) {
  if (is_word(option, "listening-port")) {
    replica.port = to_integer(value);
  } else if (is_word(option, "ip-address")) {
    replica.host = checked_label(value, "Host names");
  } else if (is_word(option, "capa")) {
    replica.takes_eof_mark |= is_word(value, "eof");
  } else if (is_word(option, "rdb-only")) {
    replica.wants_stream = to_integer(value) == 0;
  } else {
    throw CommandError(fmt::format("ERR Unrecognized REPLCONF option: {}", option));
  }
}

// ACK and GETACK travel inside the stream, and get no reply.
void replconf(Call& call) {
  if (call.args.size() % 2 != 0) throw CommandError(errors::kSyntax);
  if (call.args.accept("ack")) {
    if (const auto offset = parse_integer(call.args.next()))
      call.engine.replicas.acknowledge(call.session, *offset);
  } else if (call.args.accept("getack")) {
    call.engine.upstream.acknowledge();
  } else {
    while (!call.args.empty()) {
      const Texts pair = call.args.take(2);
      describe_replica(call.engine.replicas.of(call.session), pair[0], pair[1]);
    }
    call.reply.ok();
  }
}

std::string_view link_state_name(Upstream::State state) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"connect", "connecting", "sync", "connected", "none"});
  return kNames.at(static_cast<size_t>(state));
}

void role(Call& call) {
  const Engine& engine = call.engine;
  Reply& reply = call.reply;
  if (const auto& primary = call.config.replicaof) {
    reply.array(5);
    reply.bulk("slave");
    reply.field(primary->host, primary->port);
    reply.field(link_state_name(engine.upstream.state),
                engine.upstream.is_up() ? engine.stream.offset() : -1);
    return;
  }
  auto replicas = engine.replicas.attached();
  std::erase_if(replicas,
                [](const Replica* replica) { return replica->state != Replica::State::kOnline; });
  reply.array(3);
  reply.field("master", engine.stream.offset());
  reply.array(replicas.size());
  for (const Replica* replica : replicas) {
    reply.array(3);
    reply.bulk(replica->host);
    reply.bulk(Decimal(replica->port).text());
    reply.bulk(Decimal(replica->acknowledged).text());
  }
}

Job wait_for_replicas(Call& call) {
  Engine& engine = call.engine;
  if (call.config.replicaof) throw CommandError(errors::kWaitOnReplica);
  const int64_t wanted = call.args.integer();
  const int64_t timeout = call.args.integer("ERR timeout is not an integer or out of range");
  if (timeout < 0) throw CommandError("ERR timeout is negative");

  const int64_t offset = call.session.written_offset;
  const int64_t began = engine.timer.steady_milliseconds();
  const auto must_wait = [&] {
    const bool is_late = timeout != 0 && engine.timer.steady_milliseconds() - began >= timeout;
    return call.may_pause && !is_late && engine.replicas.count_acknowledging(offset) < wanted;
  };
  if (must_wait() && engine.stream.takes_own_effects())
    engine.stream.add_command({"REPLCONF", "GETACK", "*"});
  while (must_wait()) co_await Call::wait();
  call.reply.integer(engine.replicas.count_acknowledging(offset));
}

}  // namespace

Rows replication() {
  constexpr std::string_view kPrimary = "host port | NO ONE";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"replicaof", 3, kAdmin | kStale, kNoKeys, replicaof, kPrimary,
       "Follows a primary, or becomes one."},
      {"slaveof", 3, kAdmin | kStale, kNoKeys, replicaof, kPrimary, "The same as REPLICAOF."},
      {"role", 1, kFast | kStale, kNoKeys, role, "",
       "Describes this server's part in replication."},
      {"wait", 3, 0, kNoKeys, wait_for_replicas, "numreplicas timeout",
       "Waits until replicas have this connection's writes."},
      {"sync", 1, kAdmin | kNoMulti, kNoKeys, full_sync, "",
       "Sends a snapshot, then every change."},
      {"psync", -3, kAdmin | kNoMulti, kNoKeys, psync, "replicationid offset",
       "Resumes a replica's stream, or starts one."},
      {"replconf", -1, kAdmin | kStale, kNoKeys, replconf, "[(option value)...]",
       "Carries what a replica and its primary tell each other."},
  });
  return kRows;
}

}  // namespace venn::families
