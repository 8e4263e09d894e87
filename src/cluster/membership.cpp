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

Membership::Membership(const LinkContext& context, Config& config, const Sentinels& sentinels,
                       const Peers& peers, const Replication& replication,
                       const std::string& run_id)
    : context_(context),
      lines_(config.cluster_shards),
      sentinels_(sentinels),
      peers_(peers),
      replication_(replication),
      run_id_(run_id) {
  // Only now, with no client to keep waiting, are names resolved.
  for (const ShardLine& line : context.config.cluster_shards) {
    const auto& [host, port] = line.address;
    if (is_own_port(port))
      is_own_host_[host] = context.dialer.is_own_host(host, Dialer::Names::kResolve);
  }
}

void Membership::refresh() {
  follow_switchover();
  shards_.clear();
  if (is_alone()) shards_.push_back(only_shard());
  for (const ShardLine& line : lines_) recognise(shards_.emplace_back(shard_of(line)).primary);
  for (Shard& shard : shards_) {
    if (sentinels_.report_on(shard.name) == nullptr && !shard.primary.is_me)
      add_primarys_report(shard);
    for (Node& replica : shard.replicas) recognise(replica);
  }
  Shard* own = sentinels_.have_been_heard() ? find_own_shard() : nullptr;
  own_ = own;
  leads_ = own != nullptr && own->primary.is_me && !replication_.role.is_replica() &&
           (leads_ || is_vouched_for(*own));
  me_ = {.address = {"", main_port(context_.config)}, .id = id_for(run_id_), .is_me = true};
  if (leads_ && sentinels_.report_on(own->name) == nullptr) add_attached_replicas(*own);
  if (own != nullptr && replication_.role.is_replica() && find_me(*own) == nullptr) {
    // No other node lists it yet, unless its primary gives no report at all.
    if (!is_alone() || replication_.upstream.primary_hands_over)
      me_.health = Node::Health::kLoading;
    own->replicas.push_back(me_);
  }
  for (const Shard& shard : shards_) {
    if (const Node* listed = find_me(shard)) me_ = *listed;
  }
  report_standing();
}

Shard Membership::shard_of(const ShardLine& line) const {
  const Shard* report = sentinels_.report_on(line.name);
  if (report == nullptr) return {line.name, {line.address}};
  Shard shard = *report;
  const auto found = successors_.find(line.name);
  if (found == successors_.end() || found->second.epoch != shard.epoch) return shard;
  const auto promoted = std::ranges::find(shard.replicas, found->second.address, &Node::address);
  if (promoted == shard.replicas.end()) return shard;
  std::swap(*promoted, shard.primary);
  shard.primary.health = Node::Health::kOnline;
  sort_by_address(shard.replicas);
  return shard;
}

void Membership::add_primarys_report(Shard& shard) const {
  if (const std::vector<Node>* replicas = peers_.replicas_of(shard.name))
    shard.replicas = *replicas;
  if (peers_.is_down(shard.name)) shard.primary.health = Node::Health::kFailed;
}

void Membership::note_successor(const Shard& shard, const Address& successor) {
  if (!is_usable({successor})) return;
  if (has_sentinels()) {
    successors_[shard.name] = {shard.epoch, successor};
  } else if (const auto line = std::ranges::find(lines_, shard.name, &ShardLine::name);
             line != lines_.end()) {
    line->address = successor;
  }
}

// The old primary stops before the new one begins, so neither need wait for anyone's word.
void Membership::follow_switchover() {
  const Upstream& upstream = replication_.upstream;
  const bool was_handing_over = was_handing_over_;
  was_handing_over_ =
      upstream.is_handing_over() || upstream.switchover() == Upstream::Switchover::kRefused;
  const uint64_t generation = replication_.role.generation();
  if (std::exchange(role_generation_, generation) == generation || own_ == nullptr) return;
  const auto& followed = replication_.role.primary();
  const bool was_undone = was_handing_over && !followed;
  if (followed && upstream.is_handing_over()) note_successor(*own_, *followed);
  if (was_undone || upstream.switchover() == Upstream::Switchover::kPromoted)
    note_successor(*own_, me_.address);
}

bool Membership::would_survive_failover(int64_t offset, IfAllAreDown if_all_are_down) const {
  const Replicas& attached = replication_.replicas;
  if (!leads_ || attached.count_behind(offset) != 0) return false;
  if (!has_sentinels()) return true;
  // One that is cut off from here may be the very one that Sentinel is promoting.
  std::set<std::string> candidates;
  for (const Node& replica : own_->replicas) {
    if (replica.health != Node::Health::kFailed && !replica.is_me)
      candidates.insert(replica.run_id.empty() ? replica.id : replica.run_id);
  }
  const bool needs_one = !own_->replicas.empty() && if_all_are_down == IfAllAreDown::kWait;
  const size_t needed = std::max<size_t>(candidates.size(), needs_one ? 1 : 0);
  return std::cmp_greater_equal(attached.count_acknowledging(offset), needed);
}

// A line alone cannot tell whether its primary was replaced while it was down.
bool Membership::is_vouched_for(const Shard& shard) const {
  return !has_sentinels() || sentinels_.report_on(shard.name) != nullptr;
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
  if (node.is_me && node.health == Node::Health::kFailed) node.health = Node::Health::kOnline;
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

void Membership::add_attached_replicas(Shard& shard) const {
  for (const Replica* replica : replication_.replicas.attached()) {
    if (replica->port <= 0 || !is_host(replica->host)) continue;
    Node& node = shard.replicas.emplace_back(Node{{replica->host, replica->port}});
    node.id = id_for(to_string(node.address));
    node.offset = replica->acknowledged;
    if (replica->state != Replica::State::kOnline) node.health = Node::Health::kLoading;
  }
  sort_by_address(shard.replicas);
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
