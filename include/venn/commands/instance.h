#pragma once

#include <functional>
#include <string>
#include <tuple>

#include "venn/access/users.h"
#include "venn/cluster/cluster.h"
#include "venn/commands/server/hot_keys.h"
#include "venn/engine/engine.h"
#include "venn/scripting/script_runner.h"

namespace venn {

inline constexpr std::string_view kVersion = VENN_VERSION;
// The version whose replies Venn gives, for clients that gate features on it.
inline constexpr std::string_view kRedisVersion = "8.8.0";

// Tells one run of a server from another.
struct Identity {
  std::string run_id;
  int64_t started_at;  // steady milliseconds
  size_t memory_at_start = 0;
  bool is_supervised = false;
};

// Brings changed TLS settings into effect, in two steps so that CONFIG SET can do all or nothing.
struct TlsReloader {
  using Commit = std::function<void()>;

  // Throws std::runtime_error, and then has changed nothing.
  std::function<Commit(const Config&)> prepare = [](const Config&) { return [] {}; };
};

// A whole server but for its sockets and timers: an engine that knows Venn's commands.
class Instance {
 public:
  // Throws ConfigError for a fault in the users or the renamed commands.
  Instance(Config& config, const Platform& platform);

  void tick();

  // The part of that type, for a handler that names it.
  template <typename Part>
  Part& part() {
    Replication& replication = engine.replication;
    return std::get<std::remove_const_t<Part>&>(
        std::tie(identity, tls_reloader, engine.config, engine.log, engine.files, engine.commands,
                 engine.stats, engine.availability, engine.keyspace, engine.watched_keys,
                 engine.persistence, replication, replication.role, replication.replicas,
                 replication.stream, replication.upstream, engine.journal, engine.timer,
                 engine.scheduler, engine.budget, engine.evictor, engine.observers, engine.invoker,
                 engine.channels, engine.clients, engine.shutdown, engine.failover, engine.notifier,
                 engine.tracker, scripts, denials, users, dialer, idle_conversations, engine.gate,
                 cluster, cluster.layout, cluster.relay, cluster.promotion, hot_keys));
  }

  CommandTable commands;
  Engine engine;
  scripting::ScriptRunner scripts;
  access::DenialLog denials;
  access::Users users;
  Identity identity;
  TlsReloader tls_reloader;
  Dialer& dialer;
  IdleConversations idle_conversations;
  cluster::Cluster cluster;
  HotKeys hot_keys{engine.observers, engine.keyspace.shared().environment};
};

}  // namespace venn
