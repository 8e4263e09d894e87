#pragma once

#include <string>
#include <vector>

#include "venn/config/config.h"

namespace venn::cluster {

struct Node {
  enum class Health : uint8_t { kOnline, kLoading, kFailed };

  // The host is empty for this node when nothing says how others reach it.
  Address address;
  std::string run_id = {};  // if a Sentinel has told it
  Health health = Health::kOnline;
  int64_t offset = 0;  // in replication

  std::string id = {};
  bool is_me = false;
};

struct Shard {
  std::string name;
  Node primary;
  std::vector<Node> replicas = {};
  int64_t epoch = 0;  // Sentinel's, which rises with each failover
};

// Forty hexadecimal digits, the same on every node that has the same text.
std::string id_for(std::string_view text);
inline int64_t main_port(const Config& config) {
  return config.port != 0 ? config.port : config.tls_port;
}
// "host:port"
std::string to_string(const Address& address);

}  // namespace venn::cluster
