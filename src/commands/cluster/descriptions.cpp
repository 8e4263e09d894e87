#include <fmt/format.h>

#include "venn/cluster/endpoint.h"
#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"

namespace venn::families {
namespace {

using cluster::Endpoint;
using cluster::Layout;
using cluster::Node;
using cluster::Shard;
using RangesByShard = std::map<const Shard*, std::vector<SlotRange>>;

RangesByShard ranges_by_shard(const Layout& layout) {
  RangesByShard ranges;
  for (const auto& [range, owner] : layout.runs()) ranges[owner].push_back(range);
  return ranges;
}

std::string list_ranges(const std::vector<SlotRange>& ranges) {
  std::string text;
  for (const SlotRange range : ranges) text += ' ' + to_string(range);
  return text;
}

void write_slot_server(Call& call, const Node& node) {
  const Endpoint endpoint(node, call.caller.peer, call.config);
  Reply& reply = call.reply;
  reply.array(4);
  reply.bulk_or_null(endpoint.preferred);
  reply.integer(endpoint.port);
  reply.bulk(node.id);
  const bool adds_ip = endpoint.preferred != endpoint.ip;
  const bool adds_name = !endpoint.hostname.empty() && endpoint.preferred != endpoint.hostname;
  reply.map((adds_ip ? 1U : 0U) + (adds_name ? 1U : 0U));
  if (adds_ip) reply.field("ip", endpoint.ip);
  if (adds_name) reply.field("hostname", endpoint.hostname);
}

void cluster_slots(Call& call, const Layout& layout) {
  const auto is_online = [](const Node& node) { return node.health == Node::Health::kOnline; };
  const std::vector<Layout::Run> runs = layout.runs();
  call.reply.array(runs.size());
  for (const auto& [range, owner] : runs) {
    call.reply.array(3 + static_cast<size_t>(std::ranges::count_if(owner->replicas, is_online)));
    call.reply.integer(range.first);
    call.reply.integer(range.last);
    write_slot_server(call, owner->primary);
    for (const Node& replica : owner->replicas) {
      if (is_online(replica)) write_slot_server(call, replica);
    }
  }
}

void write_shard_member(Call& call, const Node& node, std::string_view role, int64_t own_offset) {
  constexpr auto kHealths = std::to_array<std::string_view>({"online", "loading", "fail"});
  const Endpoint endpoint(node, call.caller.peer, call.config);
  Reply& reply = call.reply;
  reply.map(endpoint.hostname.empty() ? 7 : 8);
  reply.field("id", node.id);
  reply.field(endpoint.uses_tls ? "tls-port" : "port", endpoint.port);
  reply.field("ip", endpoint.ip);
  reply.field("endpoint", endpoint.preferred.value_or(""));
  if (!endpoint.hostname.empty()) reply.field("hostname", endpoint.hostname);
  reply.field("role", role);
  reply.field("replication-offset", node.is_me ? own_offset : node.offset);
  reply.field("health", kHealths.at(static_cast<size_t>(node.health)));
}

void cluster_shards(Call& call, const Layout& layout, const ReplicationStream& stream) {
  RangesByShard ranges = ranges_by_shard(layout);
  Reply& reply = call.reply;
  reply.array(layout.membership().shards().size());
  for (const Shard& shard : layout.membership().shards()) {
    reply.map(2);
    reply.bulk("slots");
    reply.array(2 * ranges[&shard].size());
    for (const SlotRange range : ranges[&shard]) {
      reply.integer(range.first);
      reply.integer(range.last);
    }
    reply.bulk("nodes");
    reply.array(1 + shard.replicas.size());
    write_shard_member(call, shard.primary, "master", stream.offset());
    for (const Node& replica : shard.replicas)
      write_shard_member(call, replica, "replica", stream.offset());
  }
}

// Without its slots. There is no bus, so its port and the times of its pings are zero.
std::string node_line(const Call& call, const Node& node, const Shard& shard) {
  const Endpoint endpoint(node, call.caller.peer, call.config);
  const bool is_primary = &node == &shard.primary;
  const bool has_failed = node.health == Node::Health::kFailed;
  return fmt::format("{} {}:{}@0{}{} {}{}{} {} 0 0 {} {}", node.id, endpoint.ip, endpoint.port,
                     endpoint.hostname.empty() ? "" : ",", endpoint.hostname,
                     node.is_me ? "myself," : "", is_primary ? "master" : "slave",
                     has_failed ? ",fail" : "", is_primary ? "-" : shard.primary.id, shard.epoch,
                     has_failed ? "disconnected" : "connected");
}

std::string list_open_moves(const Layout& layout) {
  const auto id_of = [&](const std::string& name) {
    const Shard* shard = layout.membership().find(name);
    return shard != nullptr ? shard->primary.id : cluster::id_for(name);
  };
  std::string text;
  for (const auto& [slot, record] : layout.ledger().records()) {
    if (!layout.is_moving(slot)) continue;
    const bool is_leaving = !record.leaving_for.empty();
    text += fmt::format(" [{}{}{}]", slot, is_leaving ? "->-" : "-<-",
                        id_of(is_leaving ? record.leaving_for : record.arriving_from));
  }
  return text;
}

void cluster_nodes(Call& call, const Layout& layout) {
  RangesByShard ranges = ranges_by_shard(layout);
  std::string text;
  bool has_me = false;
  for (const Shard& shard : layout.membership().shards()) {
    text += node_line(call, shard.primary, shard) + list_ranges(ranges[&shard]);
    text += shard.primary.is_me ? list_open_moves(layout) + '\n' : "\n";
    has_me |= shard.primary.is_me || std::ranges::any_of(shard.replicas, &Node::is_me);
    for (const Node& replica : shard.replicas) text += node_line(call, replica, shard) + '\n';
  }
  if (const Shard apart{"", layout.membership().me()}; !has_me)
    text += node_line(call, apart.primary, apart) + '\n';
  call.reply.verbatim(text);
}

void cluster_replicas(Call& call, const Layout& layout) {
  const Shard& shard = take_shard(call.args, layout, "ERR Unknown node ");
  if (call.request[2] != shard.primary.id && call.request[2] != shard.name)
    throw CommandError("ERR The specified node is not a master");
  call.reply.array(shard.replicas.size());
  for (const Node& replica : shard.replicas) call.reply.bulk(node_line(call, replica, shard));
}

void cluster_layout(Call& call, const Layout& layout) {
  RangesByShard ranges = ranges_by_shard(layout);
  std::string text;
  for (const Shard& shard : layout.membership().shards()) {
    const Endpoint endpoint(shard.primary, call.caller.peer, call.config);
    text += fmt::format("cluster-shard {} {} {}{}\n", shard.name, endpoint.ip, endpoint.port,
                        list_ranges(ranges[&shard]));
  }
  call.reply.verbatim(text);
}

void cluster_info(Call& call, const Layout& layout) {
  size_t assigned = 0;
  size_t failed = 0;
  for (const auto& [range, owner] : layout.runs()) {
    const size_t count = range.last + size_t{1} - range.first;
    assigned += count;
    if (owner->primary.health == Node::Health::kFailed) failed += count;
  }
  size_t nodes = 0;
  int64_t epoch = 0;
  for (const Shard& shard : layout.membership().shards()) {
    nodes += 1 + shard.replicas.size();
    epoch = std::max(epoch, shard.epoch);
  }
  const Shard* own = layout.membership().own_shard();
  call.reply.verbatim(
      fmt::format("cluster_state:{}\r\ncluster_slots_assigned:{}\r\ncluster_slots_ok:{}\r\n"
                  "cluster_slots_pfail:0\r\ncluster_slots_fail:{}\r\ncluster_known_nodes:{}\r\n"
                  "cluster_size:{}\r\ncluster_current_epoch:{}\r\ncluster_my_epoch:{}\r\n",
                  own != nullptr ? "ok" : "fail", assigned, assigned - failed, failed, nodes,
                  ranges_by_shard(layout).size(), epoch, own != nullptr ? own->epoch : 0));
}

void cluster_myid(Call& call, const Layout& layout) {
  call.reply.bulk(layout.membership().me().id);
}

void cluster_myshardid(Call& call, const Layout& layout) {
  const Shard* own = layout.membership().own_shard();
  call.reply.bulk(cluster::id_for(own != nullptr ? own->name : ""));
}

}  // namespace

Rows cluster_descriptions() {
  constexpr unsigned kDescribes = kStale | kWhileLoading;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"cluster", -2, 0, kNoKeys, {}, "", "Describes and changes the shards, in Cluster mode."},
      {"cluster|info", 2, kDescribes, kNoKeys, in_cluster<cluster_info>, "",
       "Counts slots and nodes, and tells whether this node serves."},
      {"cluster|slots", 2, kDescribes, kNoKeys, in_cluster<cluster_slots>, "",
       "Lists each range of slots with its nodes."},
      {"cluster|shards", 2, kDescribes, kNoKeys, in_cluster<cluster_shards>, "",
       "Lists each shard with its slots and nodes."},
      {"cluster|nodes", 2, kDescribes, kNoKeys, in_cluster<cluster_nodes>, "",
       "Describes each node in a line."},
      {"cluster|replicas", 3, kAdmin | kDescribes, kNoKeys, in_cluster<cluster_replicas>, "node-id",
       "Describes a primary's replicas."},
      {"cluster|slaves", 3, kAdmin | kDescribes, kNoKeys, in_cluster<cluster_replicas>, "node-id",
       "The same as CLUSTER REPLICAS."},
      {"cluster|layout", 2, kDescribes, kNoKeys, in_cluster<cluster_layout>, "",
       "Gives the cluster-shard lines for the shards as they are now. Venn's own."},
      {"cluster|myid", 2, kDescribes, kNoKeys, in_cluster<cluster_myid>, "",
       "Gives this node's id."},
      {"cluster|myshardid", 2, kDescribes, kNoKeys, in_cluster<cluster_myshardid>, "",
       "Gives its shard's id."},
  });
  return kRows;
}

}  // namespace venn::families
