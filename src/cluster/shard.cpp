#include "venn/cluster/shard.h"

#include <algorithm>

#include "venn/core/digest.h"

namespace venn::cluster {

Node read_node(const Answer& entry) {
  const auto number = [&](std::string_view name) {
    return parse_integer(entry.field(name)).value_or(0);
  };
  Node node{{std::string(entry.field("ip")), number("port")}, std::string(entry.field("runid"))};
  node.offset = number("slave-repl-offset");
  node.priority = number("slave-priority");
  if (entry.field("master-link-status") == "err") node.health = Node::Health::kLoading;
  if (entry.field("flags").find("s_down") != std::string_view::npos)
    node.health = Node::Health::kFailed;
  return node;
}

bool is_usable(const Node& node) {
  return is_host(node.address.host) && node.address.port > 0 && node.address.port <= UINT16_MAX;
}

void sort_by_address(std::vector<Node>& nodes) {
  std::ranges::sort(nodes, {}, [](const Node& node) { return to_string(node.address); });
}

std::string id_for(std::string_view text) {
  constexpr size_t kIdSize = 40;
  std::string id;
  while (id.size() < kIdSize) id += digest_of(id + std::string(text));
  return id.substr(0, kIdSize);
}

std::string to_string(const Address& address) {
  return address.host + ':' + std::to_string(address.port);
}

}  // namespace venn::cluster
