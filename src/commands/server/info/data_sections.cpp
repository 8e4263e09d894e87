#include <cmath>

#include "venn/commands/server/info/sections.h"

namespace venn::info {
namespace {

void add_load_progress(Fields out, const Availability& load, int64_t now) {
  const double done = static_cast<double>(load.loaded_bytes) /
                      static_cast<double>(std::max<uint64_t>(load.bytes_to_load, 1));
  const double seconds = static_cast<double>(now - load.load_began_at) / 1000;
  out.add("loading_start_time", load.load_began_at / 1000);
  out.add("loading_total_bytes", load.bytes_to_load);
  out.add("loading_loaded_bytes", load.loaded_bytes);
  out.add("loading_loaded_perc", fmt::format("{:.2f}", 100 * done));
  out.add("loading_eta_seconds", done > 0 ? std::llround(seconds * (1 - done) / done) : 1);
}

}  // namespace

void persistence(Fields& out, const Persistence& stored, const Availability& availability,
                 const Keyspace& data) {
  const PersistenceStatus status = stored.status();
  const auto outcome = [](bool succeeded) { return succeeded ? "ok" : "err"; };
  out.add("loading", availability.is_loading);
  if (availability.is_loading) add_load_progress(out, availability, data.shared().now);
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

void stats(Fields& out, const ServerStats& server, const Keyspace& data, const Replicas& replicas,
           const Channels& channels, const Tracker& tracker,
           const scripting::ScriptRunner& runner) {
  const KeyspaceStats& keys = data.shared().stats;
  uint64_t error_replies = 0;
  for (const auto& [code, count] : server.errors) error_replies += count;
  out.add("total_connections_received", server.connections);
  out.add("total_commands_processed", server.commands);
  out.add("instantaneous_ops_per_sec", server.commands_per_second);
  out.add("total_net_input_bytes", server.bytes_in);
  out.add("total_net_output_bytes", server.bytes_out);
  out.add("rejected_connections", server.rejected_connections);
  out.add("sync_full", replicas.stats.full);
  out.add("sync_partial_ok", replicas.stats.partial);
  out.add("sync_partial_err", replicas.stats.refused_partial);
  out.add("expired_keys", keys.expired);
  out.add("expired_subkeys", keys.expired_members);
  out.add("evicted_keys", keys.evicted);
  out.add("evicted_clients", server.evicted_clients);
  out.add("keyspace_hits", keys.hits);
  out.add("keyspace_misses", keys.misses);
  out.add("pubsub_channels", channels.listeners(Channels::Kind::kChannel).size());
  out.add("pubsub_patterns", channels.listeners(Channels::Kind::kPattern).size());
  out.add("pubsubshard_channels", channels.listeners(Channels::Kind::kShardChannel).size());
  out.add("tracking_total_keys", tracker.keys());
  out.add("tracking_total_prefixes", tracker.prefixes());
  out.add("evicted_scripts", runner.scripts.evicted());
  out.add("total_error_replies", error_replies);
  out.add("client_query_buffer_limit_disconnections", server.input_limit_closes);
  out.add("client_output_buffer_limit_disconnections", server.output_limit_closes);
  out.add("acl_access_denied_auth", server.denied.logins);
  out.add("acl_access_denied_cmd", server.denied.commands);
  out.add("acl_access_denied_key", server.denied.keys);
  out.add("acl_access_denied_channel", server.denied.channels);
  out.add("acl_access_denied_tls_cert", server.denied.certificates);
}

void commandstats(Fields& out, const CommandTable& commands) {
  for (const Command& command : commands.all()) {
    const auto& [calls, nanoseconds, rejected, failed] = command.stats;
    if (calls == 0 && rejected == 0) continue;
    const double each =
        static_cast<double>(nanoseconds) / 1000 / static_cast<double>(std::max<uint64_t>(calls, 1));
    out.add(fmt::format("cmdstat_{}", command.name),
            fmt::format("calls={},usec={},usec_per_call={:.2f},rejected_calls={},failed_calls={}",
                        calls, nanoseconds / 1000, each, rejected, failed));
  }
}

void errorstats(Fields& out, const ServerStats& stats) {
  for (const auto& [code, count] : stats.errors)
    out.add("errorstat_" + code, fmt::format("count={}", count));
}

void sets(Fields& out, const Keyspace& data) {
  const auto total = [&](Encoding encoding) {
    size_t count = 0;
    for (const Database& db : data) count += db.count(encoding);
    return count;
  };
  out.add("sets_intset", total(Encoding::kIntset));
  out.add("sets_listpack", total(Encoding::kListpack));
  out.add("sets_hashtable", total(Encoding::kHashtable));
  out.add("sets_with_deadlines", data.count_expiring_sets());
}

void keyspace(Fields& out, const Keyspace& data) {
  for (const Database& db : data) {
    if (db.size() == 0) continue;
    const int64_t average_ttl = std::max<int64_t>(0, db.deadlines().average() - data.shared().now);
    out.add(fmt::format("db{}", db.index()), fmt::format("keys={},expires={},avg_ttl={}", db.size(),
                                                         db.deadlines().size(), average_ttl));
  }
}

}  // namespace venn::info
