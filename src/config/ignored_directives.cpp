// The table of directives that are accepted and have no effect. The manual prints it.
#include <array>

#include "venn/config/foreign_directives.h"

namespace venn {
namespace {

// clang-format off
constexpr auto kIgnoredDirectives = std::to_array<IgnoredDirectives>({
  // These can do no harm.
  {"array-slice-size array-sparse-kmax array-sparse-kmin list-compress-depth "
   "list-max-listpack-size list-max-ziplist-entries list-max-ziplist-size list-max-ziplist-value "
   "stream-idmp-duration stream-idmp-maxsize stream-node-max-bytes stream-node-max-entries "
   "vset-force-single-threaded-execution",
   "They tune types that Venn lacks."},
  {"cluster-allow-pubsubshard-when-down cluster-allow-reads-when-down "
   "cluster-allow-replica-migration cluster-announce-bus-port cluster-announce-client-ipv4 "
   "cluster-announce-client-ipv6 cluster-announce-client-port cluster-announce-client-tls-port "
   "cluster-announce-human-nodename cluster-blacklist-ttl "
   "cluster-compatibility-sample-ratio cluster-config-file cluster-config-save-behavior "
   "cluster-link-sendbuf-limit cluster-message-gossip-perc cluster-ping-interval "
   "cluster-migration-barrier cluster-node-timeout cluster-port "
   "cluster-replica-no-failover cluster-replica-validity-factor cluster-require-full-coverage "
   "cluster-slave-no-failover cluster-slave-validity-factor "
   "cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-log-max-len "
   "cluster-slot-migration-write-pause-timeout cluster-slot-stats-enabled "
   "cluster-slot-migration-max-archived-tasks cluster-slot-migration-sync-buffer-drain-timeout "
   "slot-migration-max-failover-repl-bytes",
   "Nodes have no bus, elections or nodes.conf, and serve their slots whatever the others do."},
  {"rdma-bind rdma-completion-vector rdma-rx-size oom-score-adj-values syslog-facility "
   "syslog-ident active-defrag-cycle-max active-defrag-cycle-min active-defrag-cycle-us "
   "active-defrag-ignore-bytes active-defrag-max-scan-fields active-defrag-threshold-lower "
   "active-defrag-threshold-upper",
   "They apply only with rdma-port, oom-score-adj, syslog-enabled or activedefrag, which warn."},
  {"active-expire-effort activerehashing dynamic-hz hz io-threads io-threads-do-reads "
   "jemalloc-bg-thread lookahead max-new-connections-per-cycle maxmemory-eviction-tenacity "
   "prefetch-batch-max-size max-new-tls-connections-per-cycle "
   "events-per-io-thread io-threads-always-active loading-process-events-interval-bytes "
   "min-io-threads-avoid-copy-reply min-string-size-avoid-copy-reply "
   "min-string-size-avoid-copy-reply-threaded",
   "They tune the speed of Redis's own machinery, and change no reply."},
  {"lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-server-del lazyfree-lazy-user-del "
   "lazyfree-lazy-user-flush replica-lazy-flush slave-lazy-flush",
   "Venn always frees large values in the background."},
  {"rdbchecksum sanitize-dump-payload rdb-version-check",
   "Venn always writes checksums, and checks every record that it reads."},
  {"aof-use-rdb-preamble rdbcompression",
   "They change only the size of files, whose form Venn chooses."},
  {"aof-rewrite-incremental-fsync rdb-save-incremental-fsync no-appendfsync-on-rewrite",
   "Venn syncs a file before it takes its name, and keeps the promise of appendfsync at all times."},
  {"rdb-del-sync-files",
   "Snapshots for replicas never have a name on the disk."},
  {"dual-channel-replication-enabled repl-disable-tcp-nodelay repl-diskless-load "
   "repl-diskless-sync-delay repl-diskless-sync-max-replicas repl-rdb-channel "
   "replica-full-sync-buffer-limit",
   "They change how a sync travels, and not what arrives."},
  {"repl-backlog-ttl",
   "Venn keeps its backlog, which repl-backlog-size bounds."},
  {"propagation-error-behavior",
   "A write from a primary that cannot be applied always halts the link."},
  {"replica-ignore-disk-write-errors",
   "A replica whose log cannot be written keeps the writes in memory, and retries."},
  {"lua-replicate-commands",
   "Redis ignores it too."},
  {"extended-redis-compatibility",
   "Venn always answers as Redis."},
  {"always-show-logo crash-log-enabled crash-memcheck-enabled ignore-warnings "
   "proc-title-template set-proc-title debug-context enable-debug-assert use-exit-on-panic",
   "They concern Redis's banner, assertions, crash report and process title."},
  {"commandlog-large-reply-max-len commandlog-large-request-max-len commandlog-reply-larger-than "
   "commandlog-request-larger-than key-memory-histograms",
   "They shape statistics that Venn does not offer."},

  // These warn.
  {"activedefrag", "Venn does not move data to defragment memory.", "no"},
  {"aof-disable-auto-gc", "Venn's log is one file, which a rewrite replaces.", "no"},
  {"aof-load-corrupt-tail-max-size",
   "Venn never drops a damaged frame by itself; venn-check --fix does.", "0"},
  {"aof-timestamp-enabled", "Venn's log holds no times to restore to.", "no"},
  {"aof-rewrite-cpulist aof_rewrite_cpulist bgsave-cpulist bgsave_cpulist bio-cpulist bio_cpulist "
   "server-cpulist server_cpulist",
   "Venn does not choose its processors; use taskset.", ""},
  {"availability-zone", "Venn reports no zone to clients.", ""},
  {"bind-source-addr", "The kernel chooses the address that a replica connects from.", ""},
  {"cluster-databases", "Cluster mode has only database 0.", "1"},
  {"enable-debug-command", "DEBUG is always refused.", "no"},
  {"enable-module-command loadmodule", "Venn has no modules.", "no"},
  {"gopher-enabled", "Venn does not serve Gopher.", "no"},
  {"hash-seed", "The order of a scan differs from process to process.", ""},
  {"hide-user-data-from-log",
   "Venn logs no value, but it names a key that stops a load or a link.", "no"},
  {"import-mode", "A primary always expires and evicts its keys.", "no"},
  {"key-load-delay rdb-key-save-delay", "Venn does not slow its loads and saves for tests.", "0"},
  {"lazyexpire-nested-arbitrary-keys",
   "RANDOMKEY deletes the expired keys that it meets, in a transaction or a script too.", "yes"},
  {"locale-collate", "SORT ALPHA compares bytes.", "c posix"},
  {"log-format log-timestamp-format", "Venn logs in Redis's form.", "legacy"},
  {"mptcp repl-mptcp", "Venn uses plain TCP.", "no"},
  {"oom-score-adj", "Venn leaves its OOM score alone; use choom or systemd.", "no"},
  {"rdma-port", "Venn does not listen on RDMA.", "0"},
  {"replica-ignore-maxmemory slave-ignore-maxmemory", "A replica never evicts.", "yes"},
  {"slowlog-entry-max-argc", "SLOWLOG keeps 32 arguments.", "32"},
  {"slowlog-entry-max-string-len", "SLOWLOG keeps 128 bytes of an argument.", "128"},
  {"socket-mark-id", "Venn does not mark its sockets.", "0"},
  {"syslog-enabled", "Venn logs only to logfile or standard output.", "no"},
  {"watchdog-period", "Venn logs no stack traces; SLOWLOG shows what was slow.", "0"},
});
// clang-format on

}  // namespace

std::span<const IgnoredDirectives> ignored_directives() { return kIgnoredDirectives; }

}  // namespace venn
