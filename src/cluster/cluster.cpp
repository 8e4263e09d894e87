#include "venn/cluster/cluster.h"

#include <fmt/format.h>

#include "venn/cluster/slot_agreement.h"
#include "venn/core/digest.h"

namespace venn::cluster {

Cluster::Cluster(const LinkContext& context, const Server& server)
    : sentinels(context),
      peers(context),
      membership(context, server.config, sentinels, peers, server.replication, server.run_id),
      layout(context.config, server.keyspace, membership, server.replication.role),
      router(context.config, server.availability, layout, server.keyspace),
      relay(context, membership, server.replication.upstream),
      promotion(context, membership, sentinels, peers, server.replication),
      context_(context),
      server_(server),
      database_(server.keyspace[0]) {}

void Cluster::tick() {
  if (!context_.config.cluster_enabled) return;
  follow_role();
  const Shard* own = membership.own_shard();
  bool has_news = sentinels.tick(own != nullptr ? own->name : "");
  has_news |= hear_peers();
  follow_successor();
  const int64_t now = context_.clock.steady_milliseconds();
  if (has_news || now >= next_refresh_at_) {
    layout.refresh();
    next_refresh_at_ = now + kRoundMilliseconds;
  }
  layout.refresh_if_changed();
  // A node with no lines may be following any kind of server.
  const bool has_peers = !membership.is_alone() || server_.replication.upstream.primary_hands_over;
  const bool is_linked = server_.replication.upstream.is_up();
  if (std::exchange(was_linked_, is_linked) != is_linked) peers.hurry();
  if (has_peers && peers.is_round_due()) {
    peers.begin_round(membership.shards(), membership.own_shard(),
                      {digest_of(layout.description()), layout.ledger().version()});
  }
  promotion.tick();
  relay.tick();
  if (server_.availability.is_loading) return;
  if (std::exchange(layout_version_, layout.version()) != layout.version()) {
    close_channels_of_lost_slots();
    warn_of_unowned_slots();
  }
  if (membership.leads() && !std::exchange(has_looked_for_strays_, true)) warn_of_stray_keys();
}

// Sentinel rewrites the file of a node that it reconfigures, which one that has switched is not.
void Cluster::follow_role() {
  const Replication& replication = server_.replication;
  const uint64_t generation = replication.role.generation();
  if (!context_.config.cluster_enabled || std::exchange(role_generation_, generation) == generation)
    return;
  layout.refresh();
  peers.hurry();
  const bool has_switched = replication.upstream.switchover() != Upstream::Switchover::kNone;
  if (std::exchange(has_switched_, has_switched) || has_switched) promotion.rewrite_config_file();
}

ShardReport Cluster::report(std::string_view slots_digest) {
  layout.refresh();
  const Shard* own = membership.own_shard();
  if (own == nullptr || server_.availability.is_loading) return {};
  const Replication& replication = server_.replication;
  if (replication.upstream.is_up() && replication.role.primary() == own->primary.address)
    return {*own, ShardReport::Standing::kFollows};
  if (!membership.leads()) return {*own};
  const std::string& slots = layout.description();
  return {*own, ShardReport::Standing::kLeads, digest_of(slots) == slots_digest ? "" : slots};
}

bool Cluster::hear_peers() {
  const std::vector<Peers::News> all = peers.read_answers();
  for (const Peers::News& news : all) {
    if (news.report.standing == ShardReport::Standing::kLeads) agree_on_slots(news);
    if (news.report.standing == ShardReport::Standing::kFollows)
      hear_of_successor(news.report.shard);
  }
  return !all.empty();
}

void Cluster::hear_of_successor(const Shard& reported) {
  const Shard* shard = membership.find(reported.name);
  if (shard == nullptr || membership.is_alone() || server_.availability.is_loading) return;
  const Address former = shard->primary.address;
  const Address& successor = reported.primary.address;
  if (reported.epoch != shard->epoch || successor == former || !is_usable(reported.primary)) return;
  const Replication& replication = server_.replication;
  // This node has just stepped down, and the other has yet to notice.
  if (successor == membership.me().address && replication.role.is_replica()) return;
  context_.log.notice(
      fmt::format("The shard {} has switched to {}", shard->name, to_string(successor)));
  membership.note_successor(*shard, successor);
  peers.hurry();
  if (membership.has_sentinels()) return;
  if (succession_ && succession_->successor == former) {
    succession_->successor = successor;
  } else if (replication.role.primary() == former) {
    succession_ = {former, successor};
  } else {
    promotion.rewrite_config_file();
  }
}

// The successor has all that this node could still get from the former primary. But a transaction
// that is half applied would be sent again.
void Cluster::follow_successor() {
  Replication& replication = server_.replication;
  if (succession_ && replication.role.primary() != succession_->former) succession_.reset();
  if (!succession_ || !replication.upstream.drain()) return;
  replication.upstream.follow(succession_->successor);
  promotion.rewrite_config_file();
}

void Cluster::agree_on_slots(const Peers::News& news) {
  const Availability& availability = server_.availability;
  layout.refresh_if_changed();
  // A report may predate a step of a move that this node has taken since it asked.
  if (news.report.slots.empty() || news.ledger_version != layout.ledger().version()) return;
  // A paused transaction has been promised its slot.
  if (!membership.leads() || server_.locks.is_keyspace_locked(LockMode::kFrozen) ||
      availability.is_loading || availability.is_paused() || availability.is_shutting_down) {
    return;
  }
  const std::string& me = membership.own_shard()->name;
  const std::string& them = news.report.shard.name;
  size_t corrected = 0;
  for (const auto& [range, theirs] : SlotRuns::decode(news.report.slots).value_or(SlotRuns())) {
    if (!theirs.owner.empty() && membership.find(theirs.owner) == nullptr) continue;
    for (HashSlot slot = range.first; slot <= range.last; ++slot) {
      const SlotRecord mine = layout.record_of(slot);
      const bool holds_keys = database_.slots()->count(slot) != 0;
      if (mine.leaving_for == them && theirs.owner == me) layout.note_open_move(slot);
      const SlotRecord agreed =
          reconcile({me, mine, layout.has_seen_move_open(slot)}, {them, theirs}, holds_keys);
      if (agreed == mine) continue;
      layout.decide(slot, agreed, server_.journal);
      corrected += agreed.owner != mine.owner ? 1U : 0U;
      if (holds_keys && agreed.owner != me) has_looked_for_strays_ = false;
    }
  }
  server_.journal.commit();
  if (corrected != 0)
    context_.log.notice(
        fmt::format("Slots whose owner was learnt from the shard {}: {}", them, corrected));
}

// Clients take this as their cue to subscribe at the slot's new owner.
void Cluster::close_channels_of_lost_slots() {
  std::vector<std::string> lost;
  for (const auto& [name, listeners] : server_.channels.listeners(Channels::Kind::kShardChannel)) {
    if (!layout.is_own(slot_of(name))) lost.push_back(name);
  }
  for (const std::string& name : lost) server_.channels.close_shard_channel(name);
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
