#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "venn/config/log.h"
#include "venn/core/set/set_limits.h"
#include "venn/core/slots.h"

namespace venn {

inline constexpr int64_t kMebibyte = int64_t{1} << 20;
inline constexpr int64_t kGibibyte = int64_t{1} << 30;

class ConfigError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class EvictionPolicy : uint8_t {
  kVolatileLru,
  kVolatileLfu,
  kVolatileRandom,
  kVolatileTtl,
  kVolatileLrm,
  kAllKeysLru,
  kAllKeysLfu,
  kAllKeysRandom,
  kAllKeysLrm,
  kNone
};
enum class SnapshotFormat : uint8_t { kVenn, kRdb };
enum class SyncPolicy : uint8_t { kAlways, kEverySecond, kNever };
enum class NewUserChannels : uint8_t { kNone, kAll };
enum class Permission : uint8_t { kNo, kYes, kLocal };
enum class ClientCertificates : uint8_t { kIgnored, kRequired, kOptional };
enum class CertificateField : uint8_t { kNone, kCommonName, kUri };
enum class Supervisor : uint8_t { kNone, kSystemd, kUpstart, kAuto };

// How a signal stops the server.
struct SignalShutdown {
  std::optional<bool> saves;  // by default, if there are save points
  bool is_immediate = false;
  bool is_forced = false;
};

struct SavePoint {
  int64_t seconds;
  int64_t changes;
};

// A client is dropped past `hard` bytes of unsent output, or past `soft` for that many seconds.
// Zero is no limit.
struct OutputLimit {
  int64_t hard;
  int64_t soft;
  int64_t soft_seconds;
};

struct Address {
  std::string host;
  int64_t port = 0;

  bool operator==(const Address&) const = default;
};

// A line that only a later layer can judge, so it is kept with its place, for an error to name.
struct Directive {
  std::vector<std::string> words;  // after its name
  std::string source;              // a path, or "command line"
  size_t line = 0;                 // zero if the source has none
  bool is_included = false;

  std::string place() const { return line == 0 ? source : source + ':' + std::to_string(line); }
};

// A shard as it began. Slots that have moved since are in the SlotLedger.
struct ShardLine {
  std::string name;
  Address address;
  std::vector<SlotRange> ranges;

  bool operator==(const ShardLine&) const = default;
};

enum class EndpointType : uint8_t { kIp, kHostname, kUnknown };

// Every setting, at its default. The table in settings.cpp names and describes them.
struct Config {
  static constexpr int64_t kAnyFreePort = -1;

  int64_t port = 6379;
  std::string port_file;
  std::vector<std::string> bind = {"127.0.0.1", "-::1"};
  std::string unixsocket;
  int64_t unixsocketperm = 0;
  std::string unixsocketgroup;
  int64_t tcp_backlog = 511;
  int64_t tcp_keepalive = 300;
  int64_t timeout = 0;

  int64_t tls_port = 0;
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_key_file_pass;
  std::string tls_client_cert_file;
  std::string tls_client_key_file;
  std::string tls_client_key_file_pass;
  std::string tls_ca_cert_file;
  std::string tls_ca_cert_dir;
  ClientCertificates tls_auth_clients = ClientCertificates::kRequired;
  CertificateField tls_auth_clients_user = CertificateField::kNone;
  bool tls_replication = false;
  bool tls_cluster = false;
  bool tls_verify_peer_name = true;
  unsigned tls_protocols = 0;  // a bit for each version, from 1.0 up
  std::string tls_ciphers;
  std::string tls_ciphersuites;
  bool tls_prefer_server_ciphers = false;
  std::string tls_dh_params_file;
  bool tls_session_caching = true;
  int64_t tls_session_cache_size = 20480;
  int64_t tls_session_cache_timeout = 300;
  int64_t tls_handshake_timeout = 10;
  int64_t tls_auto_reload_interval = 0;

  bool daemonize = false;
  Supervisor supervised = Supervisor::kNone;
  std::string pidfile;
  std::string dir = ".";
  LogLevel loglevel = LogLevel::kNotice;
  std::string logfile;
  int64_t shutdown_timeout = 10;
  SignalShutdown shutdown_on_sigint;
  SignalShutdown shutdown_on_sigterm;
  int64_t databases = 16;
  int64_t slice_microseconds = 500;
  int64_t slowlog_log_slower_than = 10000;
  int64_t slowlog_max_len = 128;
  bool latency_tracking = true;
  std::vector<double> latency_tracking_info_percentiles = {50, 99, 99.9};
  int64_t latency_monitor_threshold = 0;

  std::string requirepass;
  bool protected_mode = true;
  Permission enable_protected_configs = Permission::kNo;
  bool enable_test_clock = false;
  std::string aclfile;
  int64_t acllog_max_len = 128;
  NewUserChannels acl_pubsub_default = NewUserChannels::kNone;
  // The `user` and `rename-command` lines, as they were at start.
  std::vector<Directive> users;
  std::vector<Directive> renames;

  int64_t maxclients = 10000;
  int64_t proto_max_bulk_len = 512 * kMebibyte;
  int64_t client_query_buffer_limit = kGibibyte;
  int64_t client_reply_limit = kGibibyte;
  OutputLimit normal_output{0, 0, 0};
  OutputLimit replica_output{256 * kMebibyte, 64 * kMebibyte, 60};
  OutputLimit pubsub_output{32 * kMebibyte, 8 * kMebibyte, 60};
  bool disable_thp = true;
  int64_t maxmemory = 0;
  int64_t maxmemory_clients = 0;  // bytes or, if negative, a percentage of maxmemory
  EvictionPolicy maxmemory_policy = EvictionPolicy::kNone;
  int64_t maxmemory_samples = 5;
  int64_t lfu_log_factor = 10;
  int64_t lfu_decay_time = 1;

  int64_t busy_reply_threshold = 5000;
  int64_t script_memory_limit = kGibibyte;
  bool lua_enable_deprecated_api = false;
  unsigned notify_keyspace_events = 0;  // a mask of `event_class`
  int64_t tracking_table_max_keys = 1'000'000;

  SetLimits set_limits;
  int64_t hll_sparse_max_bytes = 3000;

  std::vector<SavePoint> save = {{3600, 1}, {300, 100}, {60, 10000}};
  std::string dbfilename = "dump.rdb";
  SnapshotFormat snapshot_format = SnapshotFormat::kVenn;
  bool stop_writes_on_bgsave_error = true;
  bool skip_foreign_types = false;
  bool appendonly = false;
  std::string appendfilename = "appendonly.aof";
  std::string appenddirname = "appendonlydir";
  SyncPolicy appendfsync = SyncPolicy::kEverySecond;
  bool aof_load_truncated = true;
  int64_t auto_aof_rewrite_percentage = 100;
  int64_t auto_aof_rewrite_min_size = 64 * kMebibyte;

  std::optional<Address> replicaof;
  std::string masteruser;
  std::string masterauth;
  bool replica_read_only = true;
  bool replica_serve_stale_data = true;
  int64_t replica_priority = 100;
  bool replica_announced = true;
  std::string replica_announce_ip;
  int64_t replica_announce_port = 0;
  int64_t repl_backlog_size = kMebibyte;
  int64_t repl_timeout = 60;
  int64_t repl_ping_replica_period = 10;
  bool repl_diskless_sync = true;
  bool sync_despite_skipped_keys = false;
  int64_t max_rescue_snapshots = 4;
  int64_t min_replicas_to_write = 0;
  int64_t min_replicas_max_lag = 10;

  bool cluster_enabled = false;
  std::vector<ShardLine> cluster_shards;
  std::vector<Address> cluster_sentinels;
  std::string cluster_sentinel_user;
  std::string cluster_sentinel_pass;
  int64_t cluster_manual_failover_timeout = 5000;
  std::string cluster_announce_ip;
  std::string cluster_announce_hostname;
  int64_t cluster_announce_port = 0;
  int64_t cluster_announce_tls_port = 0;
  EndpointType cluster_preferred_endpoint_type = EndpointType::kIp;

  // Directives of Redis's that were accepted and have no effect, with their values.
  std::map<std::string, std::string> ignored;
  // For CONFIG REWRITE: settings whose defaults the environment has changed, with those defaults,
  // and whether `port` was given as auto.
  std::map<std::string, std::string> preset;
  bool has_picked_port = false;
  // The settings that were given after the file, and so will override it at the next start too.
  std::set<std::string> flagged;
  // Likewise: the settings that an included file had the last word on at start, with their values,
  // and the folder from which relative includes were found.
  std::map<std::string, std::string> included;
  std::string start_folder;
  // The absolute path of the file that was read, if any.
  std::string file;
};

}  // namespace venn
