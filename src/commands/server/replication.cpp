#include <fmt/format.h>

#include "venn/commands/clients/labels.h"
#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

std::optional<Address> take_primary_address(Call& call) {
  const auto host = call.args.next();
  if (is_word(host, "no") && call.args.accept("one")) return {};
  if (call.caller.role == Role::kReplica)
    throw CommandError("ERR Command is not valid when client is a replica.");
  return Address{std::string(checked_label(host, "Host names")),
                 call.args.integer_in(0, UINT16_MAX, "ERR Invalid master port")};
}

bool prepare_replicaof(Call& call, Replication& replication, const Failover& failover,
                       cluster::Promotion& promotion) {
  std::optional<Address> primary;
  try {
    primary = take_primary_address(call);
  } catch (const CommandError&) {
    return true;  // the command itself reports it
  }
  if (failover.is_active() || primary == replication.role.primary()) return true;
  return (primary || promotion.await_handover(call.caller.is_sentinel())) &&
         replication.upstream.drain();
}

void replicaof(Call& call, const ServerRole& role, Upstream& upstream, const Failover& failover) {
  if (failover.is_active()) throw CommandError("ERR REPLICAOF not allowed while failing over.");
  std::optional<Address> primary = take_primary_address(call);
  if (primary != role.primary() || upstream.state() == Upstream::State::kHalted) {
    upstream.follow(std::move(primary));
  } else if (primary) {
    call.reply.status("OK Already connected to specified master");
    return;
  }
  call.reply.ok();
}

// False if the caller is a replica already, or no client at all.
bool may_sync(const Caller& caller, const Replication& replication, const Failover& failover) {
  if (caller.role != Role::kClient) return false;
  // Until the roles change it serves a sync, or a target that lost its link could never catch up.
  if (failover.is_active() && replication.role.is_replica())
    throw CommandError("NOMASTERLINK Can't SYNC while failing over");
  if (replication.role.is_replica() && !replication.upstream.is_up())
    throw CommandError("NOMASTERLINK Can't SYNC while not connected with my master");
  return true;
}

void full_sync(Call& call, Session& session, Replication& replication, const Failover& failover) {
  if (!may_sync(call.caller, replication, failover)) return;
  replication.replicas.sync_in_full(session.outbox);
  replication.replicas.of(session.outbox).speaks_psync = false;
  call.caller.role = Role::kReplica;
}

bool prepare_psync(Call& call, Replication& replication, const Failover& failover) {
  const bool takes_over = call.request.size() == 4 && is_word(call.request[3], "failover") &&
                          call.request[1] == replication.history.id() && !failover.is_active();
  return !takes_over || replication.upstream.drain();
}

// This server's primary has stepped down, and asks it to lead.
void take_over(std::string_view history_id, Replication& replication, cluster::Cluster& cluster) {
  if (!replication.role.is_replica()) {
    // A refusal would have the other lead again, though this one has been promoted in its place.
    if (history_id == replication.history.previous_id()) return;
    throw CommandError("ERR PSYNC FAILOVER can't be sent to a master.");
  }
  if (history_id != replication.history.id())
    throw CommandError("ERR PSYNC FAILOVER replid must match my replid.");
  replication.upstream.take_over();
  cluster.follow_role();
}

void psync(Call& call, Session& session, Replication& replication, const Failover& failover,
           cluster::Cluster& cluster) {
  const auto id = call.args.next();
  const int64_t next_offset = call.args.integer();
  const bool is_handover = call.args.accept("failover");
  call.args.expect_end();
  if (is_handover && call.caller.role == Role::kClient && !failover.is_active())
    take_over(id, replication, cluster);
  if (!may_sync(call.caller, replication, failover)) return;
  // What it missed is sent at once, and under a replica's output limit.
  call.caller.role = Role::kReplica;
  try {
    replication.replicas.sync_from(session.outbox, id, next_offset);
  } catch (const std::runtime_error&) {
    call.caller.role = Role::kClient;
    throw;
  }
}

void describe_replica(Replica& replica, std::string_view option, std::string_view value) {
  if (is_word(option, "listening-port")) {
    replica.port = to_integer(value);
    replica.is_server = true;
  } else if (is_word(option, "version")) {
    // Valkey 8 has Redis 7's commands and files.
    const bool is_recent = parse_integer(take_until(value, '.')).value_or(0) >= 9;
    if (is_recent && replica.kind != ServerKind::kVenn) replica.kind = ServerKind::kValkey;
  } else if (is_word(option, "ip-address")) {
    replica.host = checked_label(value, "Host names");
  } else if (is_word(option, "capa")) {
    replica.takes_eof_mark |= is_word(value, "eof");
    if (is_word(value, "rdb-channel-repl") && replica.kind == ServerKind::kRedis7)
      replica.kind = ServerKind::kRedis;
    if (is_word(value, kVennCapability)) replica.kind = ServerKind::kVenn;
  } else if (is_word(option, "rdb-only")) {
    replica.wants_stream = to_integer(value) == 0;
  } else {
    throw CommandError(fmt::format("ERR Unrecognized REPLCONF option: {}", option));
  }
}

// What nodes in Cluster mode ask of each other. False if the request is none of those.
bool answer_node(Call& call, Session& session, Replication& replication, Failover& failover,
                 cluster::Cluster& cluster) {
  if (!call.config.cluster_enabled || call.args.size() != 2) return false;
  if (call.args.accept("shard")) {
    cluster.report(call.args.next()).write(call.reply);
  } else if (cluster.promotion.can_store_role() && call.args.accept("cluster")) {
    call.reply.ok();
  } else if (call.caller.role == Role::kReplica && call.args.accept("failover")) {
    const Replica& asker = replication.replicas.of(session.outbox);
    const int64_t timeout = call.args.integer_in(1, INT32_MAX, errors::kSyntax);
    if (replication.role.is_replica() || failover.is_active()) return true;
    failover.begin({Address{asker.host, asker.port}, timeout});
    if (!cluster.promotion.prove_role_is_stored())
      failover.abort("without Sentinel, the new roles must go into the config file");
  } else {
    return false;
  }
  return true;
}

// ACK, GETACK and FAILOVER travel on a replica's link, and get no reply.
void replconf(Call& call, Session& session, Replication& replication, Scheduler& scheduler) {
  if (call.args.size() % 2 != 0) throw CommandError(errors::kSyntax);
  if (with_parts<answer_node>(call)) return;
  if (call.args.accept("ack")) {
    const auto offset = parse_integer(call.args.next());
    if (!offset || call.caller.role != Role::kReplica) return;
    replication.replicas.acknowledge(session.outbox, *offset);
    replication.replicas.of(session.outbox).relays_to_foreign = call.args.accept("relays-foreign");
    scheduler.wake_all();  // for WAIT
  } else if (call.args.accept("getack")) {
    replication.upstream.acknowledge();
  } else {
    while (!call.args.empty()) {
      const Texts pair = call.args.take(2);
      describe_replica(replication.replicas.of(session.outbox), pair[0], pair[1]);
    }
    call.reply.ok();
  }
}

std::string_view link_state_name(Upstream::State state) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"connect", "connecting", "sync", "connected", "none"});
  return kNames.at(static_cast<size_t>(state));
}

void role(Call& call, const Replication& replication) {
  Reply& reply = call.reply;
  if (const auto& primary = replication.role.primary()) {
    reply.array(5);
    reply.bulk("slave");
    reply.field(primary->host, primary->port);
    reply.field(link_state_name(replication.upstream.state()),
                replication.upstream.is_up() ? replication.stream.offset() : -1);
    return;
  }
  auto replicas = replication.replicas.attached();
  std::erase_if(replicas,
                [](const Replica* replica) { return replica->state != Replica::State::kOnline; });
  reply.array(3);
  reply.field("master", replication.stream.offset());
  reply.array(replicas.size());
  for (const Replica* replica : replicas) {
    reply.array(3);
    reply.bulk(replica->host);
    reply.bulk(Decimal(replica->port).text());
    reply.bulk(Decimal(replica->acknowledged).text());
  }
}

// How long WAIT or WAITAOF goes on: until its timeout, the next argument, or CLIENT UNBLOCK.
class WaitLimit {
 public:
  explicit WaitLimit(Call& call)
      : call_(call),
        timeout_(call.args.integer("ERR timeout is not an integer or out of range")),
        began_(call.context.timer.steady_milliseconds()) {
    if (timeout_ < 0) throw CommandError("ERR timeout is negative");
    call.caller.unblocking = Unblocking::kNone;
    call.caller.wait_has_timeout = timeout_ != 0;
  }

  bool allows_more() const {
    if (call_.caller.unblocking == Unblocking::kError)
      throw CommandError("UNBLOCKED client unblocked via CLIENT UNBLOCK");
    const int64_t waited = call_.context.timer.steady_milliseconds() - began_;
    const bool is_late = timeout_ != 0 && waited >= timeout_;
    return call_.may_wait() && !is_late && call_.caller.unblocking == Unblocking::kNone;
  }

 private:
  const Call& call_;
  int64_t timeout_;
  int64_t began_;
};

Job wait_for_replicas(Call& call, Replication& replication) {
  if (replication.role.is_replica()) throw CommandError(errors::kWaitOnReplica);
  const int64_t wanted = call.args.integer();
  const WaitLimit limit(call);
  const int64_t offset = call.caller.written_offset;
  const auto must_wait = [&] {
    return limit.allows_more() && replication.replicas.count_acknowledging(offset) < wanted;
  };
  if (must_wait()) replication.stream.ask_for_acknowledgements();
  while (must_wait()) {
    co_await Call::wait();
    if (replication.role.is_replica()) throw CommandError(errors::kWaitOnReplica);
  }
  call.reply.integer(replication.replicas.count_acknowledging(offset));
}

void check_log_wait(bool wants_log, const Persistence& persistence, const ServerRole& role) {
  if (role.is_replica()) {
    throw CommandError(
        "ERR WAITAOF cannot be used with replica instances. Please also note that writes to "
        "replicas are just local and are not propagated.");
  }
  if (wants_log && !persistence.is_logging())
    throw CommandError(
        "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
}

Job wait_for_log(Call& call, Persistence& persistence, const ServerRole& role) {
  const int64_t logs = call.args.integer();
  if (logs != 0 && logs != 1)
    throw CommandError("ERR value is out of range, value must between 0 and 1");
  const size_t replicas = call.args.count(0, "ERR value is out of range, must be positive");
  const WaitLimit limit(call);
  check_log_wait(logs == 1, persistence, role);
  if (replicas > 0)
    throw CommandError("ERR Venn's WAITAOF cannot wait for replicas' logs: numreplicas must be 0");

  SyncGoal goal;
  // The writes of a transaction or a script reach the log only when it ends.
  const auto is_synced = [&] {
    return !call.caller.is_in_unit() && persistence.sync_towards(goal);
  };
  while (logs == 1 && limit.allows_more() && !is_synced()) {
    co_await Call::wait();
    check_log_wait(true, persistence, role);
  }
  const bool is_on_disk = is_synced();
  call.reply.array(2);
  call.reply.integer(is_on_disk ? 1 : 0);
  call.reply.integer(0);
}

}  // namespace

Rows replication() {
  constexpr std::string_view kPrimary = "host port | NO ONE";
  constexpr unsigned kChangesRole = kAdmin | kStale | kChangesAllKeys | kNoScript;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"replicaof", 3, kChangesRole, kNoKeys, with_parts<replicaof>, kPrimary,
       "Follows a primary, or becomes one.", "", nullptr, with_parts<prepare_replicaof>},
      {"slaveof", 3, kChangesRole, kNoKeys, with_parts<replicaof>, kPrimary,
       "The same as REPLICAOF.", "", nullptr, with_parts<prepare_replicaof>},
      {"role", 1, kFast | kStale | kNoScript | kWhileLoading, kNoKeys, with_parts<role>, "",
       "Describes this server's part in replication.", "+@admin +@dangerous"},
      {"wait", 3, kAwaitsOthers, kNoKeys, with_parts<wait_for_replicas>, "numreplicas timeout",
       "Waits until replicas have this connection's writes.", "+@blocking +@connection"},
      {"waitaof", 4, kAwaitsOthers, kNoKeys, with_parts<wait_for_log>,
       "numlocal numreplicas timeout",
       "Waits until this connection's writes are synced to the log.", "+@blocking +@connection"},
      {"sync", 1, kAdmin | kNoMulti | kNoScript, kNoKeys, with_parts<full_sync>, "",
       "Sends a snapshot, then every change."},
      {"psync", -3, kChangesRole | kNoMulti, kNoKeys, with_parts<psync>,
       "replicationid offset [FAILOVER]", "Resumes a replica's stream, or starts one.", "", nullptr,
       with_parts<prepare_psync>},
      {"replconf", -1, kWhileBusy | kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys,
       with_parts<replconf>, "[(option value)...]",
       "Carries what a replica and its primary tell each other."},
  });
  return kRows;
}

}  // namespace venn::families
