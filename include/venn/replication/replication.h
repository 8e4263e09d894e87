#pragma once

#include "venn/replication/upstream.h"

namespace venn {

// One server's part in replication, in both directions.
struct Replication {
  Replication(const Config& config, const Environment& environment, Persistence& persistence,
              Log& log)
      : role(config.replicaof),
        history(config, environment.random, persistence.lineage()),
        replicas(config, environment, history, persistence, log),
        stream(config, role, history, replicas),
        upstream(config, environment.clock, role, history, replicas, stream, log) {}

  ServerRole role;
  History history;
  Replicas replicas;
  ReplicationStream stream;
  Upstream upstream;
};

}  // namespace venn
