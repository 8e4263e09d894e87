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

std::string in_kibibytes(const Rate& rate) {
  return fmt::format("{:.2f}", rate.per_second() / 1024);
}

// The least size that has so many bits: 0, 1, 2, 4, and on to 512, 1K, 2K.
std::string size_label(size_t bits) {
  constexpr auto kUnits = std::to_array<std::string_view>({"", "K", "M", "G", "T", "P", "E"});
  if (bits == 0) return "0";
  return fmt::format("{}{}", 1U << ((bits - 1) % 10), kUnits.at((bits - 1) / 10));
}

void add_sizes(Fields out, const Database& db, std::string_view what,
               std::span<const size_t> counts) {
  std::string text;
  for (size_t bits = 0; bits < counts.size(); ++bits) {
    if (counts[bits] != 0)
      text += fmt::format("{}{}={}", text.empty() ? "" : ",", size_label(bits), counts[bits]);
  }
  if (!text.empty()) out.add(fmt::format("db{}_distrib_{}", db.index(), what), text);
}

}  // namespace

void persistence(Fields& out, const Persistence& stored, const Availability& availability,
                 const Keyspace& data) {
  const PersistenceStatus status = stored.status();
  const auto outcome = [](bool succeeded) { return succeeded ? "ok" : "err"; };
  out.add("loading", availability.is_loading);
  if (availability.is_loading)
    add_load_progress(out, availability, data.shared().environment.clock.unix_milliseconds());
  out.add("rdb_changes_since_last_save", status.changes_since_save);
  out.add("rdb_bgsave_in_progress", status.saving);
  out.add("rdb_last_save_time", status.last_save_time);
  out.add("rdb_last_bgsave_status", outcome(status.last_save_ok));
  out.add("rdb_last_bgsave_time_sec", status.last_save_seconds);
  out.add("rdb_current_bgsave_time_sec", status.current_save_seconds);
  out.add("rdb_saves", status.saves);
  out.add("rdb_last_cow_size", status.last_save_copied);
  out.add("aof_enabled", status.log_enabled);
  out.add("aof_rewrite_in_progress", status.rewriting);
  out.add("aof_rewrite_scheduled", status.rewrite_scheduled);
  out.add("aof_last_rewrite_time_sec", status.last_rewrite_seconds);
  out.add("aof_current_rewrite_time_sec", status.current_rewrite_seconds);
  out.add("aof_last_bgrewrite_status", outcome(status.last_rewrite_ok));
  out.add("aof_rewrites", status.rewrites);
  out.add("aof_last_write_status", outcome(status.last_write_ok));
  out.add("aof_last_cow_size", status.last_rewrite_copied);
  if (!status.log_enabled) return;
  out.add("aof_current_size", status.log_size);
  out.add("aof_base_size", status.log_base_size);
  out.add("aof_pending_rewrite", status.rewrite_scheduled);
  out.add("aof_buffer_length", status.buffered);
  out.add("aof_pending_bio_fsync", status.syncing);
}

void stats(Fields& out, const ServerStats& server, const Keyspace& data, const Replicas& replicas,
           const Channels& channels, const Tracker& tracker, const scripting::ScriptRunner& runner,
           const Persistence& stored) {
  const KeyspaceStats& keys = data.shared().stats;
  uint64_t error_replies = 0;
  for (const auto& [code, count] : server.errors) error_replies += count;
  size_t local_deadlines = 0;
  for (const Database& db : data) local_deadlines += db.deadlines().local_count();
  out.add("total_connections_received", server.connections);
  out.add("total_commands_processed", server.commands);
  out.add("instantaneous_ops_per_sec", std::llround(server.rates.commands.per_second()));
  out.add("total_net_input_bytes", server.bytes_in);
  out.add("total_net_output_bytes", server.bytes_out);
  out.add("total_net_repl_input_bytes", server.bytes_from_primary);
  out.add("total_net_repl_output_bytes", server.bytes_to_replicas);
  out.add("instantaneous_input_kbps", in_kibibytes(server.rates.bytes_in));
  out.add("instantaneous_output_kbps", in_kibibytes(server.rates.bytes_out));
  out.add("instantaneous_input_repl_kbps", in_kibibytes(server.rates.bytes_from_primary));
  out.add("instantaneous_output_repl_kbps", in_kibibytes(server.rates.bytes_to_replicas));
  out.add("rejected_connections", server.rejected_connections);
  out.add("sync_full", replicas.stats.full);
  out.add("sync_partial_ok", replicas.stats.partial);
  out.add("sync_partial_err", replicas.stats.refused_partial);
  out.add("expired_keys", keys.expired);
  out.add("expired_subkeys", keys.expired_members);
  out.add("expired_stale_perc", fmt::format("{:.2f}", 100 * keys.overdue_share));
  out.add("expired_time_cap_reached_count", keys.sweeps_cut_short);
  out.add("evicted_keys", keys.evicted);
  out.add("evicted_clients", server.evicted_clients);
  out.add("keyspace_hits", keys.hits);
  out.add("keyspace_misses", keys.misses);
  out.add("pubsub_channels", channels.listeners(Channels::Kind::kChannel).size());
  out.add("pubsub_patterns", channels.listeners(Channels::Kind::kPattern).size());
  out.add("pubsubshard_channels", channels.listeners(Channels::Kind::kShardChannel).size());
  out.add("latest_fork_usec", stored.forks().latest_microseconds);
  out.add("total_forks", stored.forks().count);
  out.add("slave_expires_tracked_keys", local_deadlines);
  out.add("tracking_total_keys", tracker.keys());
  out.add("tracking_total_items", tracker.readings());
  out.add("tracking_total_prefixes", tracker.prefixes());
  out.add("evicted_scripts", runner.scripts.evicted());
  out.add("unexpected_error_replies", server.failed_effects);
  out.add("total_error_replies", error_replies);
  out.add("dump_payload_sanitizations", server.checked_payloads);
  out.add("total_reads_processed", server.reads);
  out.add("total_writes_processed", server.writes);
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
    const CommandStats& stats = command.stats;
    if (stats.calls == 0 && stats.rejected == 0) continue;
    const double each = static_cast<double>(stats.nanoseconds) / 1000 /
                        static_cast<double>(std::max<uint64_t>(stats.calls, 1));
    out.add(fmt::format("cmdstat_{}", command.name),
            fmt::format("calls={},usec={},usec_per_call={:.2f},rejected_calls={},failed_calls={}",
                        stats.calls, stats.nanoseconds / 1000, each, stats.rejected, stats.failed));
  }
}

void errorstats(Fields& out, const ServerStats& stats) {
  for (const auto& [code, count] : stats.errors)
    out.add("errorstat_" + code, fmt::format("count={}", count));
}

void latencystats(Fields& out, const CommandTable& commands, const Config& config) {
  if (!config.latency_tracking) return;
  for (const Command& command : commands.all()) {
    const LatencyHistogram& latency = command.stats.latency;
    if (latency.total() == 0) continue;
    std::string figures;
    for (const double percent : config.latency_tracking_info_percentiles) {
      const double microseconds = static_cast<double>(latency.percentile(percent)) / 1000;
      figures += fmt::format("{}p{}={:.3f}", figures.empty() ? "" : ",", percent, microseconds);
    }
    out.add(fmt::format("latency_percentiles_usec_{}", command.name), figures);
  }
}

void sets(Fields& out, const Keyspace& data) {
  const auto total = [&](Encoding encoding) {
    size_t count = 0;
    for (const Database& db : data) count += db.counts().with(ValueType::kSet, encoding);
    return count;
  };
  out.add("sets_intset", total(Encoding::kIntset));
  out.add("sets_listpack", total(Encoding::kListpack));
  out.add("sets_hashtable", total(Encoding::kHashtable));
  out.add("sets_with_deadlines", data.count_expiring_sets());
  out.add("dictionary_strings", data.shared().sets.dictionary.size());
}

void keyspace(Fields& out, const Keyspace& data) {
  for (const Database& db : data) {
    if (db.size() == 0) continue;
    const int64_t average_ttl = std::max<int64_t>(
        0, db.deadlines().average() - data.shared().environment.clock.unix_milliseconds());
    const size_t with_member_deadlines =
        db.counts().with_deadlines(ValueType::kSet) + db.counts().with_deadlines(ValueType::kHash);
    out.add(fmt::format("db{}", db.index()),
            fmt::format("keys={},expires={},avg_ttl={},subexpiry={}", db.size(),
                        db.deadlines().size(), average_ttl, with_member_deadlines));
  }
}

void keysizes(Fields& out, const Keyspace& data) {
  for (const Database& db : data) {
    add_sizes(out, db, "strings_sizes", db.counts().by_size(ValueType::kString));
    add_sizes(out, db, "sets_items", db.counts().by_size(ValueType::kSet));
    add_sizes(out, db, "zsets_items", db.counts().by_size(ValueType::kSortedSet));
    add_sizes(out, db, "hashes_items", db.counts().by_size(ValueType::kHash));
  }
}

void hotkeys(Fields& out, const HotKeys& hot_keys) {
  if (hot_keys.report() != nullptr) out.add("hotkeys-tracking-active", hot_keys.is_active());
}

}  // namespace venn::info
