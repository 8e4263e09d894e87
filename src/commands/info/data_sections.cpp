#include "venn/commands/info/sections.h"

namespace venn::info {

void persistence(const Engine& engine, Fields out) {
  const PersistenceStatus status = engine.persistence.status();
  const auto outcome = [](bool succeeded) { return succeeded ? "ok" : "err"; };
  out.add("loading", 0);  // no command runs during a load
  out.add("rdb_changes_since_last_save", status.changes_since_save);
  out.add("rdb_bgsave_in_progress", status.saving);
  out.add("rdb_last_save_time", status.last_save_time);
  out.add("rdb_last_bgsave_status", outcome(status.last_save_ok));
  out.add("rdb_last_bgsave_time_sec", status.last_save_seconds);
  out.add("rdb_saves", status.saves);
  out.add("aof_enabled", status.log_enabled);
  out.add("aof_rewrite_in_progress", status.rewriting);
  out.add("aof_rewrite_scheduled", status.rewrite_scheduled);
  out.add("aof_last_bgrewrite_status", outcome(status.last_rewrite_ok));
  out.add("aof_rewrites", status.rewrites);
  out.add("aof_last_write_status", outcome(status.last_write_ok));
  if (!status.log_enabled) return;
  out.add("aof_current_size", status.log_size);
  out.add("aof_base_size", status.log_base_size);
  out.add("aof_buffer_length", status.buffered);
}

void stats(const Engine& engine, Fields out) {
  const ServerStats& server = engine.stats;
  const KeyspaceStats& keys = engine.keyspace.shared().stats;
  uint64_t error_replies = 0;
  for (const auto& [code, count] : server.errors) error_replies += count;
  out.add("total_connections_received", server.connections);
  out.add("total_commands_processed", server.commands);
  out.add("instantaneous_ops_per_sec", server.commands_per_second);
  out.add("total_net_input_bytes", server.bytes_in);
  out.add("total_net_output_bytes", server.bytes_out);
  out.add("rejected_connections", server.rejected_connections);
  out.add("sync_full", server.full_syncs);
  out.add("sync_partial_ok", server.partial_syncs);
  out.add("sync_partial_err", server.refused_partial_syncs);
  out.add("expired_keys", keys.expired);
  out.add("evicted_keys", keys.evicted);
  out.add("keyspace_hits", keys.hits);
  out.add("keyspace_misses", keys.misses);
  out.add("pubsub_channels", engine.channels.listeners(Channels::Kind::kChannel).size());
  out.add("pubsub_patterns", engine.channels.listeners(Channels::Kind::kPattern).size());
  out.add("total_error_replies", error_replies);
  out.add("client_query_buffer_limit_disconnections", server.input_limit_closes);
  out.add("client_output_buffer_limit_disconnections", server.output_limit_closes);
}

void commandstats(const Engine& engine, Fields out) {
  for (const Command& command : engine.commands.all()) {
    const auto& [calls, nanoseconds, rejected, failed] = command.stats;
    if (calls == 0 && rejected == 0) continue;
    const double each =
        static_cast<double>(nanoseconds) / 1000 / static_cast<double>(std::max<uint64_t>(calls, 1));
    out.add(fmt::format("cmdstat_{}", command.name),
            fmt::format("calls={},usec={},usec_per_call={:.2f},rejected_calls={},failed_calls={}",
                        calls, nanoseconds / 1000, each, rejected, failed));
  }
}

void errorstats(const Engine& engine, Fields out) {
  for (const auto& [code, count] : engine.stats.errors)
    out.add("errorstat_" + code, fmt::format("count={}", count));
}

void sets(const Engine& engine, Fields out) {
  const auto total = [&](Encoding encoding) {
    size_t count = 0;
    for (const Database& db : engine.keyspace) count += db.count(encoding);
    return count;
  };
  out.add("sets_intset", total(Encoding::kIntset));
  out.add("sets_listpack", total(Encoding::kListpack));
  out.add("sets_hashtable", total(Encoding::kHashtable));
}

void keyspace(const Engine& engine, Fields out) {
  for (const Database& db : engine.keyspace) {
    if (db.size() == 0) continue;
    const int64_t average_ttl =
        std::max<int64_t>(0, db.deadlines().average() - engine.keyspace.shared().now);
    out.add(fmt::format("db{}", db.index()), fmt::format("keys={},expires={},avg_ttl={}", db.size(),
                                                         db.deadlines().size(), average_ttl));
  }
}

}  // namespace venn::info
