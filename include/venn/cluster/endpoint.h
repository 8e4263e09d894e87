#pragma once

#include <optional>
#include <string>

#include "venn/cluster/shard.h"
#include "venn/engine/execution/caller.h"

namespace venn::cluster {

// Where one client is told to find a node.
struct Endpoint {
  Endpoint(const Node& node, const Peer& client, const Config& config);

  std::string ip;
  std::string hostname;
  int64_t port;
  bool uses_tls;
  // Nothing means the host that the client is already using.
  std::optional<std::string> preferred;
};

}  // namespace venn::cluster
