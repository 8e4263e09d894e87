#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/set/set.h"
#include "venn/db/change_feed.h"
#include "venn/db/lock_table.h"
#include "venn/db/reclaimer.h"
#include "venn/db/usage_rules.h"
#include "venn/platform/environment.h"

namespace venn {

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
        sets{world.hasher, limits, world.dictionary},
        locks(world.hasher),
        reclaimer(world.memory, world.dictionary) {}

  Environment environment;
  SetContext sets;
  UsageRules usage;
  LockTable locks;
  // Changes made by commands, ever. Expiry and eviction do not count.
  uint64_t changes = 0;
  ChangeFeed feed;
  KeyspaceStats stats;
  Reclaimer reclaimer;
};

}  // namespace venn
