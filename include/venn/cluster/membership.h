#pragma once

#include <map>
#include <set>

#include "venn/cluster/sentinels.h"
#include "venn/replication/replication.h"

namespace venn::cluster {

// The name of the one shard that there is without `cluster-shard` lines.
inline constexpr std::string_view kOnlyShard = "default";

// Who is in each shard, and which of them this node is. It comes from the configured lines, from
// the Sentinels, and from this node's part in replication.
class Membership {
 public:
  Membership(const LinkContext& context, const Sentinels& sentinels, const Replication& replication,
             const std::string& run_id);

  void refresh();

  // In the order of their lines.
  const std::vector<Shard>& shards() const { return shards_; }
  bool is_alone() const { return context_.config.cluster_shards.empty(); }
  // Null if it is in none, or cannot know yet.
  const Shard* own_shard() const { return own_; }
  // Whether it is that shard's primary, both by its role and by the others' account.
  bool leads() const { return leads_; }
  bool follows() const { return own_ != nullptr && replication_.role.is_replica(); }
  const Node& me() const { return me_; }

  // By a shard's name or a node's id. Null if there is none.
  const Shard* find(std::string_view name_or_id) const;

 private:
  bool is_vouched_for(const Shard& shard) const;
  Shard only_shard() const;
  void recognise(Node& node);
  bool is_own_port(int64_t port) const;
  bool is_own_address(const Address& address);
  Shard* find_own_shard();
  void add_known_replicas(Shard& shard) const;
  void report_standing();

  LinkContext context_;
  const Sentinels& sentinels_;
  const Replication& replication_;
  const std::string& run_id_;
  std::map<std::string, bool> is_own_host_;
  // Sentinel forgets run ids for a moment after a failover.
  std::set<std::string> addresses_with_own_run_id_;

  std::vector<Shard> shards_;
  const Shard* own_ = nullptr;
  bool leads_ = false;
  Node me_;
  std::string standing_;
};

}  // namespace venn::cluster
