#pragma once

#include <string>
#include <vector>

#include "venn/config/config.h"
#include "venn/outgoing/conversation.h"

namespace venn::cluster {

struct Node {
  enum class Health : uint8_t { kOnline, kLoading, kFailed };

  // The host is empty for this node when nothing says how others reach it.
  Address address;
  std::string run_id = {};  // if a Sentinel has told it
  Health health = Health::kOnline;
  int64_t offset = 0;  // in replication

  int64_t priority = 0;  // as a Sentinel last read it
  std::string id = {};
  bool is_me = false;
};

struct Shard {
  std::string name;
  Node primary;
  std::vector<Node> replicas = {};
  int64_t epoch = 0;  // Sentinel's, which rises with each failover
};

// What the links to other servers work with.
struct LinkContext {
  const Config& config;
  Dialer& dialer;
  Clock& clock;
  Log& log;
};

// Others are asked twice a second, and with many shards about eight of them at a time.
inline constexpr int64_t kRoundMilliseconds = 500;
inline constexpr int64_t kAnswerMilliseconds = 3000;
inline bool has_turn(size_t shard, size_t shards, size_t round) {
  const size_t turns = ((shards - 1) / 8) + 1;
  return shard % turns == round % turns;
}

// From an entry of SENTINEL REPLICAS, or one like it.
Node read_node(const Answer& entry);
// Whether its address can be given to clients.
bool is_usable(const Node& node);
void sort_by_address(std::vector<Node>& nodes);

// Forty hexadecimal digits, the same on every node that has the same text.
std::string id_for(std::string_view text);
inline int64_t main_port(const Config& config) {
  return config.port != 0 ? config.port : config.tls_port;
}
// "host:port"
std::string to_string(const Address& address);

}  // namespace venn::cluster
