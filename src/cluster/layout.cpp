#include "venn/cluster/layout.h"

#include <algorithm>
#include <array>

namespace venn::cluster {

void Layout::refresh() {
  membership_.refresh();
  if (std::exchange(role_generation_, role_.generation()) != role_.generation()) seen_open_.reset();
  if (ledger_.version() != ledger_version_ || lines_ != config_.cluster_shards) rebuild();
  const Shard* own = membership_.own_shard();
  const std::string name = own != nullptr ? own->name : "";
  if (std::exchange(own_name_, name) != name) ++version_;
}

void Layout::rebuild() {
  ledger_version_ = ledger_.version();
  lines_ = config_.cluster_shards;
  ++version_;
  indexes_.clear();
  entries_.assign(kHashSlots, lines_.empty() ? 0 : kShardMask);
  if (lines_.empty()) return;
  for (const ShardLine& line : lines_) {
    const auto index = static_cast<uint16_t>(indexes_.size());
    indexes_[line.name] = index;
    for (const SlotRange range : line.ranges)
      std::fill(entries_.begin() + range.first, entries_.begin() + range.last + 1, index);
  }
  for (const auto& [slot, record] : ledger_.records()) entries_[slot] = entry_for(record);
}

uint16_t Layout::entry_for(const SlotRecord& record) const {
  const auto found = indexes_.find(record.owner);
  const uint16_t index = found == indexes_.end() ? kShardMask : found->second;
  const bool is_moving = !record.leaving_for.empty() || !record.arriving_from.empty();
  return is_moving ? static_cast<uint16_t>(index | kMoving) : index;
}

std::vector<Layout::Run> Layout::runs() const {
  std::vector<Run> found;
  const Shard* previous = nullptr;
  for (HashSlot slot = 0; slot < kHashSlots; ++slot) {
    const Shard* shard = owner(slot);
    const bool begins_run = std::exchange(previous, shard) != shard;
    if (shard == nullptr) continue;
    if (begins_run) found.push_back({{slot, slot}, shard});
    found.back().range.last = slot;
  }
  return found;
}

SlotRecord Layout::record_of(HashSlot slot) const {
  const auto found = ledger_.records().find(slot);
  if (found != ledger_.records().end() && !lines_.empty()) return found->second;
  return {owner(slot) != nullptr ? owner(slot)->name : "", "", ""};
}

void Layout::put(HashSlot slot, const SlotRecord& record) {
  const bool is_current = ledger_version_ == ledger_.version() && !lines_.empty();
  ledger_.put(slot, record);
  ++shared_.changes;
  if (!is_current) return;
  ledger_version_ = ledger_.version();
  entries_[slot] = entry_for(ledger_.records().at(slot));
  ++version_;
}

// The outcome is logged, not a request: ids follow addresses, which a failover changes.
void Layout::decide(HashSlot slot, const SlotRecord& record, Journal& journal) {
  put(slot, record);
  journal.record(0, std::to_array<std::string_view>(
                        {"SLOTRECORD", Decimal(slot).text(), record.owner, record.leaving_for,
                         record.arriving_from, Decimal(record.epoch).text()}));
}

const std::string& Layout::description() {
  if (std::exchange(described_version_, version_) == version_) return description_;
  SlotRuns runs;
  for (HashSlot slot = 0; slot < kHashSlots; ++slot) runs.append(slot, record_of(slot));
  return description_ = runs.encode();
}

}  // namespace venn::cluster
