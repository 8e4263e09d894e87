#pragma once

#include <string_view>

#include "venn/db/slot_ledger.h"

namespace venn::cluster {

// What the primary of one shard has recorded of a slot.
struct SlotView {
  std::string_view shard;
  const SlotRecord& record;
  // Whether this very primary has seen the slot's move open. If it first finds the move ended, then
  // the keys that it has are old copies, from before a failover or a restart.
  bool has_seen_move_open = false;
};

// This shard's record of a slot once it has seen another's. When each primary keeps doing this with
// every other, they come to agree on an owner, and no open move hides a key.
SlotRecord reconcile(SlotView mine, SlotView theirs, bool holds_keys);

}  // namespace venn::cluster
