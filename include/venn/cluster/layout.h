#pragma once

#include <bitset>
#include <vector>

#include "venn/cluster/membership.h"
#include "venn/db/keyspace.h"
#include "venn/engine/execution/journal.h"

namespace venn::cluster {

// Which shard owns each slot: the configured ranges, overruled by the ledger. A node with no
// `cluster-shard` lines owns them all, whatever its data says.
class Layout {
 public:
  struct Run {
    SlotRange range;
    const Shard* owner;
  };

  Layout(const Config& config, Keyspace& keyspace, Membership& membership, const ServerRole& role)
      : config_(config),
        shared_(keyspace.shared()),
        ledger_(keyspace.slot_ledger()),
        membership_(membership),
        role_(role) {}

  // One of these must precede a use. The first notices only what cannot wait for the next tick.
  void refresh_if_changed() {
    if (ledger_.version() != ledger_version_ || role_.generation() != role_generation_) refresh();
  }
  void refresh();
  // Rises when a slot may have left this node's shard.
  uint64_t version() const { return version_; }

  const Membership& membership() const { return membership_; }
  // Null if the slot has none.
  const Shard* owner(HashSlot slot) const {
    const uint16_t index = entries_[slot] & kShardMask;
    return index == kShardMask ? nullptr : &membership_.shards()[index];
  }
  bool is_own(HashSlot slot) const {
    return owner(slot) != nullptr && owner(slot) == membership_.own_shard();
  }
  bool is_moving(HashSlot slot) const { return (entries_[slot] & kMoving) != 0; }
  bool serves_every_slot() const { return membership_.is_alone() && membership_.leads(); }
  // Of the owned slots, in order.
  std::vector<Run> runs() const;

  SlotRecord record_of(HashSlot slot) const;
  const SlotLedger& ledger() const { return ledger_; }
  void put(HashSlot slot, const SlotRecord& record);
  // The same for a decision of this node's, which goes to its log and its replicas.
  void decide(HashSlot slot, const SlotRecord& record, Journal& journal);
  // Both are about this node, since its role last changed.
  void note_open_move(HashSlot slot) { seen_open_.set(slot); }
  bool has_seen_move_open(HashSlot slot) const { return seen_open_.test(slot); }
  // Every slot's record, as SlotRuns.
  const std::string& description();

 private:
  static constexpr uint16_t kMoving = 0x8000;
  static constexpr uint16_t kShardMask = 0x7FFF;  // and no shard

  void rebuild();
  uint16_t entry_for(const SlotRecord& record) const;

  const Config& config_;
  SharedState& shared_;
  SlotLedger& ledger_;
  Membership& membership_;
  const ServerRole& role_;
  std::vector<uint16_t> entries_;  // a shard's index, and kMoving
  std::map<std::string, uint16_t> indexes_;
  std::vector<ShardLine> lines_;
  std::bitset<kHashSlots> seen_open_;
  std::string own_name_;
  std::string description_;
  uint64_t described_version_ = 0;
  uint64_t ledger_version_ = UINT64_MAX;
  uint64_t role_generation_ = 0;
  uint64_t version_ = 0;
};

}  // namespace venn::cluster
