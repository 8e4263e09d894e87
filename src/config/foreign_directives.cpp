#include "venn/config/foreign_directives.h"

#include <algorithm>
#include <array>

#include "venn/config/config.h"

namespace venn {
namespace {

// Spelled out, not matched by prefix, so that a typo is never taken for one of them.
constexpr std::string_view kIgnorable =
    " acl-pubsub-default acllog-max-len active-defrag-cycle-max active-defrag-cycle-min"
    " active-defrag-cycle-us active-defrag-ignore-bytes active-defrag-max-scan-fields"
    " active-defrag-threshold-lower active-defrag-threshold-upper active-expire-effort"
    " activedefrag activerehashing always-show-logo aof-load-corrupt-tail-max-size"
    " aof-load-truncated aof-rewrite-cpulist aof-rewrite-incremental-fsync aof-timestamp-enabled"
    " aof-use-rdb-preamble aof_rewrite_cpulist array-slice-size array-sparse-kmax"
    " array-sparse-kmin availability-zone bgsave-cpulist bgsave_cpulist bind-source-addr"
    " bio-cpulist bio_cpulist busy-reply-threshold cluster-allow-pubsubshard-when-down"
    " cluster-allow-reads-when-down cluster-allow-replica-migration cluster-announce-bus-port"
    " cluster-announce-client-ipv4 cluster-announce-client-ipv6 cluster-announce-client-port"
    " cluster-announce-client-tls-port cluster-announce-hostname cluster-announce-human-nodename"
    " cluster-announce-ip cluster-announce-port cluster-announce-tls-port cluster-blacklist-ttl"
    " cluster-compatibility-sample-ratio cluster-config-file cluster-config-save-behavior"
    " cluster-databases cluster-link-sendbuf-limit cluster-manual-failover-timeout"
    " cluster-migration-barrier cluster-node-timeout cluster-port cluster-preferred-endpoint-type"
    " cluster-replica-no-failover cluster-replica-validity-factor cluster-require-full-coverage"
    " cluster-slave-no-failover cluster-slave-validity-factor"
    " cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-log-max-len"
    " cluster-slot-migration-write-pause-timeout cluster-slot-stats-enabled"
    " commandlog-execution-slower-than commandlog-large-reply-max-len"
    " commandlog-large-request-max-len commandlog-reply-larger-than"
    " commandlog-request-larger-than commandlog-slow-execution-max-len crash-log-enabled"
    " crash-memcheck-enabled disable-thp dual-channel-replication-enabled dynamic-hz"
    " enable-debug-command enable-module-command extended-redis-compatibility"
    " hash-max-listpack-entries hash-max-listpack-value hash-max-ziplist-entries"
    " hash-max-ziplist-value hash-seed hide-user-data-from-log hz ignore-warnings import-mode"
    " io-threads io-threads-do-reads jemalloc-bg-thread key-memory-histograms"
    " latency-monitor-threshold latency-tracking latency-tracking-info-percentiles"
    " lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-server-del lazyfree-lazy-user-del"
    " lazyfree-lazy-user-flush lfu-decay-time lfu-log-factor list-compress-depth"
    " list-max-listpack-size list-max-ziplist-entries list-max-ziplist-size"
    " list-max-ziplist-value loadmodule locale-collate log-format log-timestamp-format lookahead"
    " lua-replicate-commands lua-time-limit max-new-connections-per-cycle"
    " max-new-tls-connections-per-cycle maxmemory-eviction-tenacity mptcp"
    " no-appendfsync-on-rewrite notify-keyspace-events oom-score-adj oom-score-adj-values"
    " prefetch-batch-max-size proc-title-template propagation-error-behavior rdb-del-sync-files"
    " rdb-save-incremental-fsync rdb-version-check rdbchecksum rdbcompression rdma-bind"
    " rdma-completion-vector rdma-port rdma-rx-size repl-backlog-ttl repl-disable-tcp-nodelay"
    " repl-diskless-load repl-diskless-sync-delay repl-diskless-sync-max-replicas repl-mptcp"
    " repl-rdb-channel replica-full-sync-buffer-limit"
    " replica-ignore-disk-write-errors replica-ignore-maxmemory replica-lazy-flush"
    " sanitize-dump-payload server-cpulist server_cpulist set-proc-title"
    " slave-ignore-maxmemory slave-lazy-flush"
    " slot-migration-max-failover-repl-bytes slowlog-entry-max-argc slowlog-entry-max-string-len"
    " socket-mark-id stream-idmp-duration stream-idmp-maxsize stream-node-max-bytes"
    " stream-node-max-entries supervised syslog-enabled syslog-facility syslog-ident"
    " tls-auth-clients tls-auth-clients-user tls-auto-reload-interval tls-ca-cert-dir"
    " tls-ca-cert-file tls-cert-file tls-ciphers tls-ciphersuites tls-client-cert-file"
    " tls-client-key-file tls-client-key-file-pass tls-dh-params-file tls-key-file"
    " tls-key-file-pass tls-prefer-server-ciphers tls-protocols tls-session-cache-size"
    " tls-session-cache-timeout tls-session-caching tracking-table-max-keys"
    " vset-force-single-threaded-execution zset-max-listpack-entries zset-max-listpack-value"
    " zset-max-ziplist-entries zset-max-ziplist-value ";

struct Hazard {
  std::string_view name;
  std::string_view value_when_off;
  std::string_view cause;
};

constexpr auto kHazards = std::to_array<Hazard>({
    {"aclfile", "", "Venn has no ACL users; use requirepass"},
    {"user", "",
     "Venn has no ACL users; use requirepass, and delete the \"user default\" line that Redis's "
     "CONFIG REWRITE adds beside it"},
    {"shutdown-on-sigint", "default", "Venn saves on a signal if, and only if, it has save points"},
    {"shutdown-on-sigterm", "default",
     "Venn saves on a signal if, and only if, it has save points"},
    {"tls-port", "0", "Venn has no TLS; put a TLS proxy in front of it"},
    {"tls-replication", "no", "Venn has no TLS; put a TLS proxy in front of it"},
    {"tls-cluster", "no", "Venn has no TLS; put a TLS proxy in front of it"},
    {"rename-command", "", "Venn cannot rename or disable commands"},
    {"unixsocketgroup", "", "Venn leaves the socket in its own group; run it in that group"},
    {"primaryauth", "", "Venn calls this masterauth"},
    {"primaryuser", "", "Venn calls this masteruser"},
    {"cluster-enabled", "no", "Venn has no cluster mode"},
});

// Redis's CONFIG REWRITE adds such a line to every file. It grants what Venn grants anyway.
bool is_unrestricted_default_user(Texts words) {
  constexpr auto kGrants = std::to_array<std::string_view>(
      {"on", "nopass", "~*", "&*", "+@all", "sanitize-payload", "alldbs"});
  const auto has = [&](std::string_view word) {
    return std::ranges::find(words, word) != words.end();
  };
  const auto is_grant = [&](std::string_view word) {
    return std::ranges::find(kGrants, word) != kGrants.end();
  };
  return !words.empty() && words[0] == "default" &&
         std::ranges::all_of(words.subspan(1), is_grant) && has("on") && has("nopass") &&
         has("~*") && has("+@all");
}

}  // namespace

bool is_ignorable_directive(std::string_view name, Texts words) {
  if (name == "user" && is_unrestricted_default_user(words)) return true;
  for (const Hazard& hazard : kHazards) {
    if (name != hazard.name) continue;
    if (words.size() == 1 && is_word(words[0], hazard.value_when_off)) return true;
    throw ConfigError(std::string(hazard.cause));
  }
  return name.find(' ') == std::string_view::npos &&
         kIgnorable.find(' ' + std::string(name) + ' ') != std::string_view::npos;
}

}  // namespace venn
