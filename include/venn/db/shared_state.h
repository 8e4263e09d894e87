#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/set/set.h"
#include "venn/db/change_feed.h"
#include "venn/db/environment.h"
#include "venn/db/reclaimer.h"
#include "venn/db/text_map.h"
#include "venn/db/usage_rules.h"

namespace venn {

// What a lookup does with a key or member whose time has passed.
enum class Overdue : uint8_t {
  kDelete,  // on a primary
  kHide,    // on a replica, whose primary will send the deletion
  kKeep,    // when replaying effects, which took place before that time
};

struct KeyspaceStats {
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t expired = 0;
  uint64_t expired_members = 0;
  uint64_t evicted = 0;
  uint64_t sweeps_cut_short = 0;
  double overdue_share = 0;  // of the keys that recent sweeps looked at
};

// What all the databases of a keyspace have in common.
struct SharedState {
  SharedState(const Environment& world, const SetLimits& limits)
      : environment(world),
        sets{world.hasher, limits},
        now(world.clock.unix_milliseconds()),
        held(world.hasher) {}

  Environment environment;
  SetContext sets;
  // In Unix milliseconds. It stands still during a command, so no key expires halfway through one.
  int64_t now;
  Overdue overdue = Overdue::kDelete;
  UsageRules usage;
  // False during the commands of a client that asked for NO-TOUCH.
  bool notes_uses = true;
  // Names that paused transactions hold. In every database, they neither expire nor are evicted.
  TextCounts held;
  // Changes made by commands, ever. Expiry and eviction do not count.
  uint64_t changes = 0;
  ChangeFeed feed;
  KeyspaceStats stats;
  Reclaimer reclaimer;
};

}  // namespace venn
