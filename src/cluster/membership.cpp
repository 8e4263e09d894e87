#include "venn/cluster/membership.h"

#include <algorithm>

#include <fmt/format.h>

namespace venn::cluster {
namespace {

template <typename Test>
const Node* find_node(const Shard& shard, Test&& test) {
  if (test(shard.primary)) return &shard.primary;
  const auto found = std::ranges::find_if(shard.replicas, test);
  return found == shard.replicas.end() ? nullptr : &*found;
}

const Node* find_me(const Shard& shard) {
  return find_node(shard, [](const Node& node) { return node.is_me; });
}

}  // namespace

Membership::Membership(const LinkContext& context, const Sentinels& sentinels,
                       const Replication& replication, const std::string& run_id)
    : context_(context), sentinels_(sentinels), replication_(replication), run_id_(run_id) {
  // Only now, with no client to keep waiting, are names resolved.
  for (const ShardLine& line : context.config.cluster_shards) {
    const auto& [host, port] = line.address;
    if (is_own_port(port))
      is_own_host_[host] = context.dialer.is_own_host(host, Dialer::Names::kResolve);
  }
}

void Membership::refresh() {
  shards_.clear();
  if (is_alone()) shards_.push_back(only_shard());
  for (const ShardLine& line : context_.config.cluster_shards) {
    const Shard* report = sentinels_.report_on(line.name);
    Shard& shard =
        shards_.emplace_back(report != nullptr ? *report : Shard{line.name, {line.address}});
    recognise(shard.primary);
    for (Node& replica : shard.replicas) recognise(replica);
  }

  Shard* own = sentinels_.have_been_heard() ? find_own_shard() : nullptr;
  own_ = own;
  leads_ = own != nullptr && own->primary.is_me && !replication_.role.is_replica() &&
           (leads_ || is_vouched_for(*own));
  me_ = {.address = {"", main_port(context_.config)}, .id = id_for(run_id_), .is_me = true};
  if (own != nullptr) add_known_replicas(*own);
  for (const Shard& shard : shards_) {
    if (const Node* listed = find_me(shard)) me_ = *listed;
  }
  report_standing();
}

// A line alone cannot tell whether its primary was replaced while it was down.
bool Membership::is_vouched_for(const Shard& shard) const {
  return context_.config.cluster_sentinels.empty() || sentinels_.report_on(shard.name) != nullptr;
}

Shard Membership::only_shard() const {
  const auto& followed = replication_.role.primary();
  Node primary{followed.value_or(Address{"", main_port(context_.config)})};
  if (followed && !is_host(followed->host)) primary.address.host = "?";
  // Its replicas may know it under any host.
  primary.id = id_for(std::to_string(primary.address.port));
  primary.is_me = !followed;
  return {std::string(kOnlyShard), primary};
}

void Membership::recognise(Node& node) {
  const std::string address = to_string(node.address);
  node.id = id_for(address);
  if (node.run_id == run_id_) addresses_with_own_run_id_.insert(address);
  node.is_me = addresses_with_own_run_id_.contains(address) || is_own_address(node.address);
  if (node.is_me) node.health = Node::Health::kOnline;
}

bool Membership::is_own_port(int64_t port) const {
  return port == context_.config.port || port == context_.config.tls_port;
}

bool Membership::is_own_address(const Address& address) {
  const Config& config = context_.config;
  const auto& [host, port] = address;
  const bool is_announced_host = host == config.cluster_announce_ip ||
                                 host == config.cluster_announce_hostname ||
                                 host == config.replica_announce_ip;
  const auto announced_ports = {config.cluster_announce_port, config.cluster_announce_tls_port,
                                config.replica_announce_port};
  // Behind mapped ports, its own number may be another node's on the same host.
  const bool is_mapped = std::ranges::max(announced_ports) != 0;
  if (is_mapped ? std::ranges::count(announced_ports, port) == 0 : !is_own_port(port)) return false;
  if (is_announced_host) return true;
  const auto [known, is_new] = is_own_host_.try_emplace(host);
  if (is_new) known->second = context_.dialer.is_own_host(host, Dialer::Names::kSkip);
  return known->second;
}

// A replica's data is that of the primary that it follows, wherever else it may be listed.
Shard* Membership::find_own_shard() {
  if (is_alone()) return shards_.data();
  const auto& followed = replication_.role.primary();
  const auto is_followed = [&](const Node& node) { return node.address == followed; };
  for (size_t i = 0; i < shards_.size(); ++i) {
    const bool is_configured = context_.config.cluster_shards[i].address == followed;
    if (is_configured || find_node(shards_[i], is_followed) != nullptr) return &shards_[i];
  }
  const auto found =
      std::ranges::find_if(shards_, [](const Shard& shard) { return find_me(shard) != nullptr; });
  return found == shards_.end() ? nullptr : &*found;
}

// Without a Sentinel's list, a replica knows of itself and a primary of those that follow it.
void Membership::add_known_replicas(Shard& shard) const {
  if (replication_.role.is_replica() && find_me(shard) == nullptr) shard.replicas.push_back(me_);
  if (!leads_ || sentinels_.report_on(shard.name) != nullptr) return;
  for (const Replica* replica : replication_.replicas.attached()) {
    if (replica->port <= 0 || !is_host(replica->host)) continue;
    Node& node = shard.replicas.emplace_back(Node{{replica->host, replica->port}});
    node.id = id_for(to_string(node.address));
    node.offset = replica->acknowledged;
    if (replica->state != Replica::State::kOnline) node.health = Node::Health::kLoading;
  }
}

void Membership::report_standing() {
  std::string standing =
      "This node is in no shard, so it serves no slot. It must have a cluster-shard's address "
      "(see cluster-announce-ip and cluster-announce-port), or be a replica in a shard";
  if (const auto& followed = replication_.role.primary()) {
    standing = fmt::format(
        "This node is in no shard, so it serves no slot. It follows {}, which no cluster-shard "
        "line or Sentinel gives in just that spelling",
        to_string(*followed));
  }
  if (!sentinels_.have_been_heard()) standing = "No slot is served until a Sentinel has answered";
  if (leads_) standing = "This node leads the shard " + own_->name;
  if (own_ != nullptr && !leads_) {
    standing = fmt::format("This node is in the shard {}, whose primary is {}", own_->name,
                           to_string(own_->primary.address));
    if (own_->primary.is_me && !is_vouched_for(*own_))
      standing = "No slot is served until a Sentinel monitors " + own_->name;
  }
  if (std::exchange(standing_, standing) == standing) return;
  const bool is_lost = own_ == nullptr && sentinels_.have_been_heard();
  is_lost ? context_.log.warning(standing) : context_.log.notice(standing);
}

const Shard* Membership::find(std::string_view name_or_id) const {
  const auto has_id = [&](const Node& node) { return node.id == name_or_id; };
  const auto found = std::ranges::find_if(shards_, [&](const Shard& shard) {
    return shard.name == name_or_id || find_node(shard, has_id) != nullptr;
  });
  return found == shards_.end() ? nullptr : &*found;
}

}  // namespace venn::cluster
