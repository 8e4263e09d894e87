#include "venn/config/settings.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/config/cluster_settings.h"
#include "venn/config/event_classes.h"
#include "venn/resp/words.h"

namespace venn {
namespace {

std::vector<Setting> make_settings() {
  using namespace codec;
  using enum Access;
  using C = Config;
  // clang-format off
  return {
    {"port", kAtStart, port(),
     "TCP port. 0 is no TCP; auto takes a free port."},
    {"port-file", kAtStart, text(&C::port_file),
     "File that gets the TCP port once the server is ready."},
    {"bind", kAtStart, bind_addresses(),
     "Addresses to listen on. * and ::* are all; a leading - makes one optional."},
    {"unixsocket", kAtStart, text(&C::unixsocket),
     "Path of a Unix socket to listen on."},
    {"unixsocketperm", kAtStart, permissions(),
     "Octal mode of the Unix socket. 0 leaves it to the umask."},
    {"unixsocketgroup", kAtStart, text(&C::unixsocketgroup),
     "Group of the Unix socket. Empty is the server's own."},
    {"tcp-backlog", kAtStart, integer(&C::tcp_backlog, 0),
     "Connections that may wait to be accepted."},
    {"tcp-keepalive", kLive, integer(&C::tcp_keepalive, 0),
     "Idle seconds before TCP probes a new connection's peer. 0 is never."},
    {"timeout", kLive, integer(&C::timeout, 0),
     "Idle seconds before a client is closed. 0 is never."},

    {"daemonize", kAtStart, yes_no(&C::daemonize),
     "Detach from the terminal."},
    {"supervised", kAtStart, choice(&C::supervised, {"no", "systemd", "upstart", "auto"}),
     "With systemd or auto, tell systemd when the server is ready and when it stops."},
    {"pidfile", kAtStart, text(&C::pidfile),
     "File that holds the process id while the server runs."},
    {"dir", kProtected, text(&C::dir),
     "Working folder, where data is kept."},
    {"loglevel", kLive, choice(&C::loglevel, {"debug", "verbose", "notice", "warning", "nothing"}),
     "debug, verbose, notice, warning or nothing."},
    {"logfile", kAtStart, text(&C::logfile),
     "File to log to, which may be rotated at any time. Empty is standard output."},
    {"shutdown-timeout", kLive, integer(&C::shutdown_timeout, 0),
     "Seconds that a shutdown waits for lagging replicas."},
    {"shutdown-on-sigint", kLive, signal_shutdown(&C::shutdown_on_sigint),
     "SHUTDOWN's options for SIGINT: default, or any of save, nosave, now and force."},
    {"shutdown-on-sigterm", kLive, signal_shutdown(&C::shutdown_on_sigterm),
     "The same for SIGTERM."},
    {"databases", kAtStart, integer(&C::databases, 1, 1 << 20),
     "Number of databases."},
    {"slice-microseconds", kLive, integer(&C::slice_microseconds, 1, 1'000'000),
     "How long heavy work runs before other clients get a turn."},
    {"slowlog-log-slower-than", kLive, integer(&C::slowlog_log_slower_than, -1, INT64_MAX),
     "Microseconds from which a command enters SLOWLOG. -1 is never.", "commandlog-execution-slower-than"},
    {"slowlog-max-len", kLive, integer(&C::slowlog_max_len, 0, INT64_MAX),
     "Entries that SLOWLOG keeps.", "commandlog-slow-execution-max-len"},
    {"latency-tracking", kLive, yes_no(&C::latency_tracking),
     "Keep each command's times, for LATENCY HISTOGRAM and INFO latencystats."},
    {"latency-tracking-info-percentiles", kLive, percentiles(&C::latency_tracking_info_percentiles),
     "The percentiles that INFO latencystats shows."},
    {"latency-monitor-threshold", kLive, integer(&C::latency_monitor_threshold, 0, INT64_MAX),
     "Milliseconds from which a command or a fork enters LATENCY LATEST. 0 is never."},

    {"requirepass", kLive, text(&C::requirepass),
     "Password of the default user. Empty is none."},
    {"aclfile", kAtStart, text(&C::aclfile),
     "File of users, for ACL LOAD and ACL SAVE, in place of user lines."},
    {"acllog-max-len", kLive, integer(&C::acllog_max_len, 0, INT64_MAX),
     "Entries that ACL LOG keeps."},
    {"acl-pubsub-default", kLive, choice(&C::acl_pubsub_default, {"resetchannels", "allchannels"}),
     "The channels that a new user has: resetchannels for none, or allchannels."},
    {"protected-mode", kLive, yes_no(&C::protected_mode),
     "Without a password, refuse clients from other machines."},
    {"enable-protected-configs", kAtStart, choice(&C::enable_protected_configs, {"no", "yes", "local"}),
     "Whether CONFIG SET may change dir and dbfilename: no, yes or local."},
    {"enable-test-clock", kAtStart, yes_no(&C::enable_test_clock),
     "Allow CLOCK ADVANCE, which moves the server's time. For tests only."},

    {"maxclients", kLive, integer(&C::maxclients, 1, UINT32_MAX),
     "Most clients at once."},
    {"proto-max-bulk-len", kLive, bytes(&C::proto_max_bulk_len, kMebibyte, (4 * kGibibyte) - 1),
     "Longest argument, and longest string value."},
    {"client-query-buffer-limit", kLive, bytes(&C::client_query_buffer_limit, kMebibyte),
     "Most input that a client may have waiting, a queued transaction included."},
    {"client-reply-limit", kLive, bytes(&C::client_reply_limit, kMebibyte / 16),
     "Most output that an ordinary client may have waiting."},
    {"client-output-buffer-limit", kLive, output_limits(),
     "For normal, replica and pubsub clients: hard limit, soft limit, soft seconds."},
    {"disable-thp", kAtStart, yes_no(&C::disable_thp),
     "Turn transparent huge pages off for this process where the kernel always uses them."},
    {"maxmemory", kLive, bytes(&C::maxmemory, 0),
     "Memory past which keys are evicted or writes refused. 0 is three quarters of the ceiling."},
    {"maxmemory-clients", kLive, bytes_or_percentage(&C::maxmemory_clients),
     "Clients' buffers past which the largest are dropped: bytes, or a percentage of maxmemory."},
    {"maxmemory-policy", kLive, choice(&C::maxmemory_policy, {"volatile-lru", "volatile-lfu",
       "volatile-random", "volatile-ttl", "volatile-lrm", "allkeys-lru", "allkeys-lfu",
       "allkeys-random", "allkeys-lrm", "noeviction"}),
     "noeviction, volatile-ttl, or allkeys- or volatile- followed by lru, lrm, lfu or random."},
    {"maxmemory-samples", kLive, integer(&C::maxmemory_samples, 1, 64),
     "How hard eviction looks for a good victim."},
    {"lfu-log-factor", kLive, integer(&C::lfu_log_factor, 0),
     "The higher, the more uses it takes to raise a key's count under an LFU policy."},
    {"lfu-decay-time", kLive, integer(&C::lfu_decay_time, 0),
     "Idle minutes in which that count falls by one. 0 is never."},

    {"busy-reply-threshold", kLive, integer(&C::busy_reply_threshold, 0),
     "Milliseconds of a script after which other clients get BUSY. 0 is never.", "lua-time-limit"},
    {"script-memory-limit", kLive, bytes(&C::script_memory_limit, kMebibyte),
     "Most memory that the Lua interpreter may take."},
    {"lua-enable-deprecated-api", kAtStart, yes_no(&C::lua_enable_deprecated_api),
     "Give scripts getfenv, setfenv and newproxy.", "lua-enable-insecure-api"},
    {"notify-keyspace-events", kLive, event_class::codec(&C::notify_keyspace_events),
     "Which changes to keys are published, in Redis's letters, such as KEA. Empty is none."},
    {"tracking-table-max-keys", kLive, integer(&C::tracking_table_max_keys, 0, INT64_MAX),
     "Most keys remembered for CLIENT TRACKING. 0 is no limit."},

    {"set-max-intset-entries", kLive, set_limit(&SetLimits::intset_entries),
     "Most members of an intset."},
    {"set-max-listpack-entries", kLive, set_limit(&SetLimits::listpack_entries),
     "Most members of a listpack."},
    {"set-max-listpack-value", kLive, set_limit(&SetLimits::listpack_value),
     "Longest member of a listpack."},
    {"zset-max-listpack-entries", kLive, set_limit(&SetLimits::sorted_entries),
     "Most members of a sorted set that is a listpack.", "zset-max-ziplist-entries"},
    {"zset-max-listpack-value", kLive, set_limit(&SetLimits::sorted_value),
     "Longest member of a sorted set that is a listpack.", "zset-max-ziplist-value"},
    {"hash-max-listpack-entries", kLive, set_limit(&SetLimits::hash_entries),
     "Most fields of a hash that is a listpack.", "hash-max-ziplist-entries"},
    {"hash-max-listpack-value", kLive, set_limit(&SetLimits::hash_value),
     "Longest field or value of a hash that is a listpack.", "hash-max-ziplist-value"},
    {"hll-sparse-max-bytes", kLive, bytes(&C::hll_sparse_max_bytes, 0),
     "Size past which a HyperLogLog turns dense."},

    {"save", kLive, save_points(),
     "Pairs of seconds and changes: save when both have passed. Empty is never."},
    {"dbfilename", kProtected, file_name(&C::dbfilename),
     "Name of the snapshot."},
    {"snapshot-format", kLive, choice(&C::snapshot_format, {"venn", "rdb"}),
     "The snapshot's format: venn, which is as compact as memory, or rdb, which Redis reads."},
    {"stop-writes-on-bgsave-error", kLive, yes_no(&C::stop_writes_on_bgsave_error),
     "Refuse writes while saves are failing."},
    {"skip-foreign-types", kLive, yes_no(&C::skip_foreign_types),
     "Leave out types that Venn lacks when loading or following Redis's data."},
    {"appendonly", kLive, yes_no(&C::appendonly),
     "Log every change."},
    {"appendfilename", kAtStart, file_name(&C::appendfilename),
     "Name of the append-only log."},
    {"appenddirname", kAtStart, file_name(&C::appenddirname),
     "Name of a Redis append-only folder to take over."},
    {"appendfsync", kLive, choice(&C::appendfsync, {"always", "everysec", "no"}),
     "When the log is synced: always, everysec or no."},
    {"aof-load-truncated", kLive, yes_no(&C::aof_load_truncated),
     "Start without the torn tail of a log. With no, refuse to start."},
    {"auto-aof-rewrite-percentage", kLive, integer(&C::auto_aof_rewrite_percentage, 0),
     "Growth of the log at which it is rewritten. 0 is never."},
    {"auto-aof-rewrite-min-size", kLive, bytes(&C::auto_aof_rewrite_min_size, 0),
     "Smallest log that is rewritten by itself."},

    {"replicaof", kAtStart, primary_address(),
     "Host and port of a primary to follow. REPLICAOF changes it.", "slaveof"},
    {"masteruser", kLive, text(&C::masteruser),
     "User name to give the primary.", "primaryuser"},
    {"masterauth", kLive, text(&C::masterauth),
     "Password to give the primary.", "primaryauth"},
    {"replica-read-only", kLive, yes_no(&C::replica_read_only),
     "Refuse clients' writes on a replica.", "slave-read-only"},
    {"replica-serve-stale-data", kLive, yes_no(&C::replica_serve_stale_data),
     "Answer reads while the link to the primary is down.", "slave-serve-stale-data"},
    {"replica-priority", kLive, integer(&C::replica_priority, 0),
     "Sentinel promotes the lowest first, and never 0.", "slave-priority"},
    {"replica-announced", kLive, yes_no(&C::replica_announced),
     "Whether Sentinel tells clients of this replica."},
    {"replica-announce-ip", kLive, text(&C::replica_announce_ip),
     "Address that a replica gives its primary.", "slave-announce-ip"},
    {"replica-announce-port", kLive, integer(&C::replica_announce_port, 0, UINT16_MAX),
     "Port that a replica gives its primary.", "slave-announce-port"},
    {"repl-backlog-size", kLive, bytes(&C::repl_backlog_size, 1),
     "Recent changes kept so that a replica can resume."},
    {"repl-timeout", kLive, integer(&C::repl_timeout, 1),
     "Silent seconds before a replication link is dropped."},
    {"repl-ping-replica-period", kLive, integer(&C::repl_ping_replica_period, 1),
     "Seconds between a primary's pings.", "repl-ping-slave-period"},
    {"repl-diskless-sync", kLive, yes_no(&C::repl_diskless_sync),
     "Send snapshots in the EOF-marked form to replicas that take it. No sync uses the disk."},
    {"sync-despite-skipped-keys", kLive, yes_no(&C::sync_despite_skipped_keys),
     "Give Redis or Valkey a full sync, which erases its data, though keys were skipped here."},
    {"max-rescue-snapshots", kLive, integer(&C::max_rescue_snapshots, 2),
     "Snapshots kept of data that a full sync would have destroyed: the largest, and the newest."},
    {"min-replicas-to-write", kLive, integer(&C::min_replicas_to_write, 0),
     "Refuse writes with fewer good replicas than this.", "min-slaves-to-write"},
    {"min-replicas-max-lag", kLive, integer(&C::min_replicas_max_lag, 0),
     "Silent seconds before a replica stops being good.", "min-slaves-max-lag"},

    {"cluster-enabled", kAtStart, yes_no(&C::cluster_enabled),
     "Serve Cluster clients. With no cluster-shard, this node owns every slot."},
    {"cluster-shard", kLive, shards(),
     "A shard's name, host, port and first slots, such as 0-5460. Each line or CONFIG SET adds one."},
    {"cluster-sentinel", kLive, sentinels(),
     "Host and port of a Sentinel that knows the shards by their names. Each line or CONFIG SET adds one."},
    {"cluster-sentinel-user", kLive, text(&C::cluster_sentinel_user),
     "User name to give the Sentinels."},
    {"cluster-sentinel-pass", kLive, text(&C::cluster_sentinel_pass),
     "Password to give the Sentinels."},
    {"cluster-manual-failover-timeout", kLive, integer(&C::cluster_manual_failover_timeout, 1),
     "Milliseconds for which a replica that is told to lead waits for its primary's last writes."},
    {"cluster-databases", kAtStart, cluster_databases(),
     "Databases in Cluster mode, which valkey-cli asks for. It is always 1."},
    {"cluster-announce-ip", kLive, host(&C::cluster_announce_ip),
     "Address at which clients reach this node. Empty is the one that they connected to."},
    {"cluster-announce-hostname", kLive, host(&C::cluster_announce_hostname),
     "Name by which clients reach this node."},
    {"cluster-announce-port", kLive, integer(&C::cluster_announce_port, 0, UINT16_MAX),
     "Port at which clients reach this node. 0 is the one that they connected to."},
    {"cluster-announce-tls-port", kLive, integer(&C::cluster_announce_tls_port, 0, UINT16_MAX),
     "The same, for TLS."},
    {"cluster-preferred-endpoint-type", kLive, choice(&C::cluster_preferred_endpoint_type, {"ip",
       "hostname", "unknown-endpoint"}),
     "What clients are told to connect to: ip, hostname or unknown-endpoint."},
  };
  // clang-format on
}

}  // namespace

std::string Setting::get(const Config& config) const {
  return fmt::format("{}", fmt::join(codec.format(config), " "));
}

void Setting::set(Config& config, Texts words) const {
  if (codec.has_line_per_entry && words.empty()) throw ConfigError("wrong number of arguments");
  if (!codec.is_list || words.size() != 1) {
    codec.parse(config, words);
    return;
  }
  std::string joined(words[0]);
  std::vector<std::string_view> split;
  if (!split_words(joined, split)) throw ConfigError("unbalanced quotes");
  codec.parse(config, split);
}

std::span<const Setting> settings() {
  static const std::vector<Setting> table = [] {
    std::vector<Setting> rows = make_settings();
    std::ranges::move(tls_settings(), std::back_inserter(rows));
    return rows;
  }();
  return table;
}

void check_together(const Config& config) {
  if (config.tls_port != 0 && config.tls_port == config.port)
    throw ConfigError("port and tls-port must differ; port 0 leaves only TLS");
  if (config.dbfilename == config.appendfilename)
    throw ConfigError("dbfilename and appendfilename must differ, or a save would replace the log");
  if (!config.aclfile.empty() && !config.users.empty())
    throw ConfigError(config.users[0].place() + ": users belong in the aclfile, since one is set");
  if (!config.cluster_shards.empty() && !config.cluster_enabled)
    throw ConfigError("cluster-shard needs cluster-enabled yes");
  if (!config.cluster_sentinels.empty() && config.cluster_shards.empty())
    throw ConfigError(
        "cluster-sentinel needs cluster-shard lines, which name what to ask it about");
}

const Setting* find_setting(std::string_view name) {
  for (const Setting& setting : settings()) {
    if (is_word(name, setting.name) || (!name.empty() && is_word(name, setting.old_name)))
      return &setting;
  }
  return nullptr;
}

}  // namespace venn
