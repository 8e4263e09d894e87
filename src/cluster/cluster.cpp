#include "venn/cluster/cluster.h"

#include <fmt/format.h>

namespace venn::cluster {

Cluster::Cluster(const LinkContext& context, Keyspace& keyspace, const Replication& replication,
                 Channels& channels, const std::string& run_id)
    : sentinels(context),
      membership(context, sentinels, replication, run_id),
      layout(context.config, keyspace.slot_ledger(), membership, replication.role),
      router(context.config, layout, keyspace[0]),
      relay(context, membership, replication.upstream),
      context_(context),
      database_(keyspace[0]),
      channels_(channels) {}

void Cluster::tick() {
  constexpr int64_t kRefreshMilliseconds = 500;
  if (!context_.config.cluster_enabled) return;
  const Shard* own = membership.own_shard();
  const bool has_news = sentinels.tick(own != nullptr ? own->name : "");
  const int64_t now = context_.clock.steady_milliseconds();
  if (has_news || now >= next_refresh_at_) {
    layout.refresh();
    next_refresh_at_ = now + kRefreshMilliseconds;
  }
  layout.catch_up();
  if (std::exchange(layout_version_, layout.version()) != layout.version()) {
    close_channels_of_lost_slots();
    warn_of_unowned_slots();
    warn_of_unlogged_moves();
  }
  if (membership.leads() && !std::exchange(has_looked_for_strays_, true)) warn_of_stray_keys();
  relay.tick();
}

// Clients take this as their cue to subscribe at the slot's new owner.
void Cluster::close_channels_of_lost_slots() {
  std::vector<std::string> lost;
  for (const auto& [name, listeners] : channels_.listeners(Channels::Kind::kShardChannel)) {
    if (!layout.is_own(slot_of(name))) lost.push_back(name);
  }
  for (const std::string& name : lost) channels_.close_shard_channel(name);
}

void Cluster::warn_of_unowned_slots() {
  size_t unowned = 0;
  for (HashSlot slot = 0; slot < kHashSlots; ++slot)
    unowned += layout.owner(slot) == nullptr ? 1U : 0U;
  if (std::exchange(unowned_slots_, unowned) >= unowned) return;
  context_.log.warning(fmt::format(
      "Slots that no shard owns: {}. They are in no cluster-shard range, or were moved to a shard "
      "that has no line here",
      unowned));
}

void Cluster::warn_of_unlogged_moves() {
  if (context_.config.appendonly || layout.ledger().records().empty()) return;
  if (std::exchange(has_warned_of_no_log_, true)) return;
  context_.log.warning(
      "Slots have moved, and appendonly is off. A restart would undo the moves since the last "
      "snapshot, and leave those slots with two owners or none: SAVE after each move");
}

// As after a change to the configured ranges, which moves no data.
void Cluster::warn_of_stray_keys() {
  size_t strays = 0;
  for (HashSlot slot = 0; slot < kHashSlots; ++slot) {
    if (!layout.is_own(slot) && !layout.is_moving(slot)) strays += database_.slots()->count(slot);
  }
  if (strays == 0) return;
  context_.log.warning(fmt::format(
      "Keys in slots that this shard does not own: {}. They are kept, but no client can reach them",
      strays));
}

}  // namespace venn::cluster
