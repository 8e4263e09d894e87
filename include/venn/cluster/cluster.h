#pragma once

#include "venn/cluster/relay.h"
#include "venn/cluster/slot_router.h"
#include "venn/engine/clients/channels.h"

namespace venn::cluster {

// Builds the parts of Cluster mode, and drives them. With the mode off they stay empty and idle.
class Cluster {
 public:
  Cluster(const LinkContext& context, Keyspace& keyspace, const Replication& replication,
          Channels& channels, const std::string& run_id);

  void tick();

  Sentinels sentinels;
  Membership membership;
  Layout layout;
  SlotRouter router;
  Relay relay;

 private:
  void close_channels_of_lost_slots();
  void warn_of_unowned_slots();
  void warn_of_unlogged_moves();
  void warn_of_stray_keys();

  LinkContext context_;
  const Database& database_;
  Channels& channels_;
  int64_t next_refresh_at_ = 0;  // steady milliseconds
  uint64_t layout_version_ = 0;
  size_t unowned_slots_ = 0;
  bool has_warned_of_no_log_ = false;
  bool has_looked_for_strays_ = false;
};

}  // namespace venn::cluster
