#include "venn/commands/server/info/sections.h"

namespace venn::info {
namespace {

int64_t seconds_since(const SliceTimer& timer, int64_t steady_milliseconds) {
  return (timer.steady_milliseconds() - steady_milliseconds) / 1000;
}

void add_link(Fields out, const Address& primary, const Replication& state,
              const SliceTimer& timer) {
  const Upstream& upstream = state.upstream;
  const auto down_since = upstream.down_since();
  out.add("master_host", primary.host);
  out.add("master_port", primary.port);
  out.add("master_link_status", upstream.is_up() ? "up" : "down");
  out.add("master_last_io_seconds_ago",
          upstream.is_up() ? seconds_since(timer, upstream.link()->heard_at()) : -1);
  out.add("master_sync_in_progress", upstream.state() == Upstream::State::kSyncing);
  out.add("slave_repl_offset", state.history.offset());
  if (!upstream.is_up())
    out.add("master_link_down_since_seconds", down_since ? seconds_since(timer, *down_since) : -1);
  if (upstream.state() == Upstream::State::kHalted)
    out.add("master_link_halted_by", upstream.halt_cause());
}

void add_candidacy(Fields out, const Config& config, const Upstream& upstream,
                   const Persistence& stored) {
  // A replica that has stopped for good, or would refuse writes, must not be promoted.
  const bool is_fit =
      upstream.state() != Upstream::State::kHalted && stored.write_refusal().empty();
  const int64_t priority = upstream.is_candidate ? 1 : config.replica_priority;
  out.add("slave_priority", is_fit ? priority : 0);
  out.add("slave_read_only", config.replica_read_only);
  out.add("replica_announced", config.replica_announced);
}

std::string_view state_name(Replica::State state) {
  if (state < Replica::State::kReceiving) return "wait_bgsave";
  return state == Replica::State::kOnline ? "online" : "send_bulk";
}

}  // namespace

void replication(Fields& out, const Config& config, const Replication& state,
                 const Persistence& stored, const Failover& failover, const SliceTimer& timer) {
  out.add("role", state.role.is_replica() ? "slave" : "master");
  if (const auto& primary = state.role.primary()) {
    add_link(out, *primary, state, timer);
    add_candidacy(out, config, state.upstream, stored);
  }

  const auto replicas = state.replicas.attached();
  out.add("connected_slaves", replicas.size());
  if (config.min_replicas_to_write > 0)
    out.add("min_slaves_good_slaves", state.replicas.count_good());
  for (size_t i = 0; i < replicas.size(); ++i) {
    const Replica& replica = *replicas[i];
    const int64_t lag =
        replica.state == Replica::State::kOnline ? seconds_since(timer, replica.heard_at) : 0;
    out.add(fmt::format("slave{}", i),
            fmt::format("ip={},port={},state={},offset={},lag={}", replica.host, replica.port,
                        state_name(replica.state), replica.acknowledged, lag));
  }

  const History& history = state.history;
  out.add("has_skipped_keys", stored.has_skipped_keys());
  const RescueStatus rescues = stored.rescue_status();
  out.add("rescue_snapshots", rescues.files);
  if (rescues.files != 0) out.add("rescue_last_snapshot", quote(rescues.newest));
  out.add("rescue_last_status", rescues.last_ok ? "ok" : "err");
  out.add("master_failover_state", failover.state());
  out.add("master_replid", history.id());
  out.add("master_replid2", history.previous_id());
  out.add("master_repl_offset", history.offset());
  out.add("second_repl_offset", history.fork_offset());
  out.add("repl_backlog_active", history.is_active());
  out.add("repl_backlog_size", config.repl_backlog_size);
  out.add("repl_backlog_first_byte_offset",
          history.is_active() ? history.offset() - static_cast<int64_t>(history.backlog_size()) + 1
                              : 0);
  out.add("repl_backlog_histlen", history.backlog_size());
}

}  // namespace venn::info
