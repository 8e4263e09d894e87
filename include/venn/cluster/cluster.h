#pragma once

#include <optional>

#include "venn/cluster/promotion.h"
#include "venn/cluster/relay.h"
#include "venn/cluster/slot_router.h"
#include "venn/db/lock_table.h"
#include "venn/engine/clients/channels.h"

namespace venn::cluster {

// Builds the parts of Cluster mode, and drives them. With the mode off they stay empty and idle.
class Cluster {
 public:
  // The parts of the engine that it works with.
  struct Server {
    Config& config;
    const Availability& availability;
    Keyspace& keyspace;
    Replication& replication;
    Journal& journal;
    const LockTable& locks;
    Channels& channels;
    const std::string& run_id;
  };

  Cluster(const LinkContext& context, const Server& server);

  void tick();
  // Takes in a planned switch at once, and has it outlive a restart.
  void follow_role();
  // For a node whose record of the slots has that digest.
  ShardReport report(std::string_view slots_digest);

  Sentinels sentinels;
  Peers peers;
  Membership membership;
  Layout layout;
  SlotRouter router;
  Relay relay;
  Promotion promotion;

 private:
  struct Succession {
    Address former;
    Address successor;
  };

  bool hear_peers();
  void hear_of_successor(const Shard& reported);
  void follow_successor();
  void agree_on_slots(const Peers::News& news);
  void close_channels_of_lost_slots();
  void warn_of_unowned_slots();
  void warn_of_stray_keys();

  LinkContext context_;
  Server server_;
  const Database& database_;
  std::optional<Succession> succession_;  // that this replica has yet to follow
  int64_t next_refresh_at_ = 0;           // steady milliseconds
  uint64_t layout_version_ = 0;
  uint64_t role_generation_ = 0;
  bool has_switched_ = false;
  bool was_linked_ = false;
  size_t unowned_slots_ = 0;
  bool has_looked_for_strays_ = false;
};

}  // namespace venn::cluster
