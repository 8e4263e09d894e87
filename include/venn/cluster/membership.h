#pragma once

#include <map>
#include <set>

#include "venn/cluster/peers.h"
#include "venn/cluster/sentinels.h"
#include "venn/replication/replication.h"

namespace venn::cluster {

// The name of the one shard that there is without `cluster-shard` lines.
inline constexpr std::string_view kOnlyShard = "default";

// What to make of a shard that has replicas, none of which is up.
enum class IfAllAreDown : uint8_t { kWait, kGoOn };

// Who is in each shard, and which of them this node is. It comes from the configured lines, from
// the Sentinels, from the shards' primaries, and from this node's part in replication.
class Membership {
 public:
  Membership(const LinkContext& context, Config& config, const Sentinels& sentinels,
             const Peers& peers, const Replication& replication, const std::string& run_id);

  void refresh();
  // A shard's primary has handed over to that node. This holds until Sentinel's next failover or,
  // without Sentinel, goes into the shard's line.
  void note_successor(const Shard& shard, const Address& successor);

  // In the order of their lines.
  const std::vector<Shard>& shards() const { return shards_; }
  bool is_alone() const { return context_.config.cluster_shards.empty(); }
  // Null if it is in none, or cannot know yet.
  const Shard* own_shard() const { return own_; }
  // Whether it is that shard's primary, both by its role and by the others' account.
  bool leads() const { return leads_; }
  bool follows() const { return own_ != nullptr && replication_.role.is_replica(); }
  bool has_sentinels() const { return !context_.config.cluster_sentinels.empty(); }
  const Node& me() const { return me_; }
  // Whether it leads, and any replica that could be promoted has the stream up to that offset.
  bool would_survive_failover(int64_t offset, IfAllAreDown if_all_are_down) const;

  // By a shard's name or a node's id. Null if there is none.
  const Shard* find(std::string_view name_or_id) const;

 private:
  struct Successor {
    int64_t epoch;
    Address address;
  };

  Shard shard_of(const ShardLine& line) const;
  void add_primarys_report(Shard& shard) const;
  void follow_switchover();
  bool is_vouched_for(const Shard& shard) const;
  Shard only_shard() const;
  void recognise(Node& node);
  bool is_own_port(int64_t port) const;
  bool is_own_address(const Address& address);
  Shard* find_own_shard();
  void add_attached_replicas(Shard& shard) const;
  void report_standing();

  LinkContext context_;
  std::vector<ShardLine>& lines_;
  const Sentinels& sentinels_;
  const Peers& peers_;
  const Replication& replication_;
  const std::string& run_id_;
  std::map<std::string, bool> is_own_host_;
  // Sentinel forgets run ids for a moment after a failover.
  std::set<std::string> addresses_with_own_run_id_;

  std::map<std::string, Successor> successors_;  // by shard
  uint64_t role_generation_ = 0;
  bool was_handing_over_ = false;
  std::vector<Shard> shards_;
  const Shard* own_ = nullptr;
  bool leads_ = false;
  Node me_;
  std::string standing_;
};

}  // namespace venn::cluster
