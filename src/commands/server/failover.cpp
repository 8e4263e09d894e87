#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

Failover::Options take_failover_options(Arguments& args) {
  Failover::Options options;
  while (!args.empty()) {
    if (options.timeout == 0 && args.size() >= 2 && args.accept("timeout")) {
      options.timeout = args.integer();
      if (options.timeout <= 0) throw CommandError("ERR FAILOVER timeout must be greater than 0");
    } else if (!options.target && args.accept("to")) {
      const Texts address = args.take(2);
      options.target = {std::string(address[0]), to_integer(address[1])};
    } else if (!options.is_forced && args.accept("force")) {
      options.is_forced = true;
    } else {
      throw CommandError(errors::kSyntax);
    }
  }
  return options;
}

void check_failover_target(const Address& target, const std::vector<const Replica*>& replicas) {
  const auto found = std::ranges::find_if(replicas, [&](const Replica* replica) {
    return target.host == replica->host && target.port == replica->port;
  });
  if (found == replicas.end())
    throw CommandError("ERR FAILOVER target HOST and PORT is not a replica.");
  if ((*found)->state != Replica::State::kOnline)
    throw CommandError("ERR FAILOVER target replica is not online.");
}

// Only a Sentinel's own switch leaves it in agreement with the shard.
void allow_only_sentinel(const Call& call) {
  if (!call.caller.is_sentinel() && !part_for<const Failover>(call).is_active())
    throw CommandError("ERR FAILOVER not allowed in cluster mode.");
}

void fail_over(Call& call, Failover& failover, const Replication& replication) {
  if (call.args.size() == 1 && call.args.accept("abort")) {
    if (!failover.is_active()) throw CommandError("ERR No failover in progress.");
    failover.abort("a client asked for that");
    call.reply.ok();
    return;
  }
  Failover::Options options = take_failover_options(call.args);
  const auto replicas = replication.replicas.attached();
  if (failover.is_active()) throw CommandError("ERR FAILOVER already in progress.");
  if (replication.role.is_replica())
    throw CommandError("ERR FAILOVER is not valid when server is a replica.");
  if (replicas.empty()) throw CommandError("ERR FAILOVER requires connected replicas.");
  if (options.is_forced && (options.timeout == 0 || !options.target))
    throw CommandError(
        "ERR FAILOVER with force option requires both a timeout and target HOST and IP.");
  if (options.target) check_failover_target(*options.target, replicas);
  failover.begin(std::move(options));
  call.reply.ok();
}

}  // namespace

Rows failover() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      // It lets a transaction that has begun to write finish first.
      {"failover", -1, kAdmin | kStale | kNoScript | kSeesAllKeys, kNoKeys,
       limited_in_cluster<with_parts<fail_over>, allow_only_sentinel>,
       "[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]",
       "Changes roles with a replica, once that has every write."},
  });
  return kRows;
}

}  // namespace venn::families
