#pragma once

#include "venn/db/eviction.h"
#include "venn/engine/execution/memory_budget.h"
#include "venn/engine/slices/slice_timer.h"
#include "venn/replication/replication.h"

namespace venn {

// Keeps the data within its limit, by finishing deferred frees and then by evicting.
class Evictor {
 public:
  enum class Room : uint8_t {
    kEnough,
    kSoon,  // writers have outrun eviction, and must give it time
    kNone,
  };

  Evictor(const Config& config, const MemoryBudget& budget, Keyspace& keyspace,
          const Persistence& persistence, const Replication& replication, const SliceTimer& timer)
      : config_(config),
        budget_(budget),
        reclaimer_(keyspace.shared().reclaimer),
        pool_(keyspace),
        persistence_(persistence),
        replication_(replication),
        timer_(timer) {}

  // Works for the rest of the slice at most.
  Room make_room() {
    const Room room =
        budget_.used() <= budget_.data_limit() && !is_behind() ? Room::kEnough : evict();
    if (room == Room::kEnough) least_while_full_ = SIZE_MAX;
    return room;
  }
  // Removing a member from a value that shares its pieces, as a copy does, makes a copy of one. So
  // at the ceiling members may go, or expire, only for as long as that has not made matters worse.
  bool may_remove_members();
  // Whether that left work for another slice.
  bool is_behind() const { return lowest_excess_ != SIZE_MAX; }
  size_t not_evictable() const;

 private:
  size_t excess() const;
  Room evict();
  Room go_on_later();

  const Config& config_;
  const MemoryBudget& budget_;
  Reclaimer& reclaimer_;
  EvictionPool pool_;
  const Persistence& persistence_;
  const Replication& replication_;
  const SliceTimer& timer_;
  size_t least_while_full_ = SIZE_MAX;  // of the data, since anything was last allowed to add to it
  size_t lowest_excess_ = SIZE_MAX;     // since it fell behind
};

}  // namespace venn
