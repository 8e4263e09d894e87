#include "venn/commands/info/sections.h"
#include "venn/commands/session.h"

namespace venn::info {
namespace {

int64_t seconds_since(const Engine& engine, int64_t steady_milliseconds) {
  return (engine.timer.steady_milliseconds() - steady_milliseconds) / 1000;
}

void add_primary(const Engine& engine, const Address& primary, Fields out) {
  const Upstream& upstream = engine.upstream;
  out.add("master_host", primary.host);
  out.add("master_port", primary.port);
  out.add("master_link_status", upstream.is_up() ? "up" : "down");
  out.add("master_last_io_seconds_ago",
          upstream.is_up() ? seconds_since(engine, upstream.session()->active_at) : -1);
  out.add("master_sync_in_progress", upstream.state == Upstream::State::kSyncing);
  out.add("slave_repl_offset", engine.stream.offset());
  if (!upstream.is_up())
    out.add("master_link_down_since_seconds",
            upstream.down_since ? seconds_since(engine, *upstream.down_since) : -1);
  const bool is_halted = upstream.state == Upstream::State::kHalted;
  if (is_halted) out.add("master_link_halted_by", upstream.halt_cause);
  // A replica that has stopped for good, or would refuse writes, must not be promoted.
  const bool is_fit = !is_halted && engine.persistence.write_refusal().empty();
  out.add("slave_priority", is_fit ? engine.config.replica_priority : 0);
  out.add("slave_read_only", engine.config.replica_read_only);
  out.add("replica_announced", 1);
}

std::string_view state_name(Replica::State state) {
  if (state < Replica::State::kReceiving) return "wait_bgsave";
  return state == Replica::State::kOnline ? "online" : "send_bulk";
}

}  // namespace

void replication(const Engine& engine, Fields out) {
  const Config& config = engine.config;
  out.add("role", config.replicaof ? "slave" : "master");
  if (config.replicaof) add_primary(engine, *config.replicaof, out);

  const auto replicas = engine.replicas.attached();
  out.add("connected_slaves", replicas.size());
  if (config.min_replicas_to_write > 0)
    out.add("min_slaves_good_slaves", engine.replicas.count_good());
  for (size_t i = 0; i < replicas.size(); ++i) {
    const Replica& replica = *replicas[i];
    const int64_t lag =
        replica.state == Replica::State::kOnline ? seconds_since(engine, replica.heard_at) : 0;
    out.add(fmt::format("slave{}", i),
            fmt::format("ip={},port={},state={},offset={},lag={}", replica.host, replica.port,
                        state_name(replica.state), replica.acknowledged, lag));
  }

  const ReplicationStream& stream = engine.stream;
  out.add("master_failover_state", "no-failover");
  out.add("master_replid", stream.id());
  out.add("master_replid2", stream.previous_id());
  out.add("master_repl_offset", stream.offset());
  out.add("second_repl_offset", stream.fork_offset());
  out.add("repl_backlog_active", stream.is_active());
  out.add("repl_backlog_size", config.repl_backlog_size);
  out.add(
      "repl_backlog_first_byte_offset",
      stream.is_active() ? stream.offset() - static_cast<int64_t>(stream.backlog_size()) + 1 : 0);
  out.add("repl_backlog_histlen", stream.backlog_size());
}

}  // namespace venn::info
