#include "venn/cluster/slot_agreement.h"

namespace venn::cluster {
namespace {

// The marks of a move stay only while they still describe one.
SlotRecord with_owner(const SlotRecord& record, std::string_view owner, int64_t epoch) {
  return {std::string(owner), owner == record.owner ? record.leaving_for : "",
          owner == record.arriving_from ? record.arriving_from : "", epoch};
}

SlotRecord settle_owner(SlotView mine, SlotView theirs, bool holds_keys) {
  const SlotRecord& own = mine.record;
  const SlotRecord& other = theirs.record;
  if (other.epoch > own.epoch) {
    // The target was told that the move is over, while keys are still here. So it stays open.
    const bool is_unfinished = holds_keys && mine.has_seen_move_open && own.owner == mine.shard &&
                               !own.leaving_for.empty() && own.leaving_for == other.owner;
    const bool gives_way = other.leaving_for == mine.shard && mine.shard > theirs.shard;
    return is_unfinished && !gives_way ? with_owner(own, own.owner, other.epoch + 1)
                                       : with_owner(own, other.owner, other.epoch);
  }
  if (other.epoch < own.epoch || other.owner == own.owner) return own;

  const bool names_me = own.owner == mine.shard || other.owner == mine.shard;
  const bool names_them = own.owner == theirs.shard || other.owner == theirs.shard;
  // Each knows best of its own slots.
  if (!names_me) return names_them ? with_owner(own, other.owner, own.epoch) : own;
  // Both claim it, or each sends clients to the other. Only one of them may decide.
  if (!names_them || mine.shard > theirs.shard) return own;
  return with_owner(own, holds_keys ? mine.shard : theirs.shard, own.epoch + 1);
}

}  // namespace

SlotRecord reconcile(SlotView mine, SlotView theirs, bool holds_keys) {
  SlotRecord record = settle_owner(mine, theirs, holds_keys);
  const SlotRecord& other = theirs.record;
  // Its clients are being sent here with ASK.
  if (record.owner == theirs.shard && other.owner == theirs.shard &&
      other.leaving_for == mine.shard)
    record.arriving_from = theirs.shard;
  return record;
}

}  // namespace venn::cluster
