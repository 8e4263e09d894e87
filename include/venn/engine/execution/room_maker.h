#pragma once

#include "venn/db/eviction.h"
#include "venn/engine/execution/memory_budget.h"
#include "venn/engine/slices/slice_timer.h"
#include "venn/replication/replicas.h"

namespace venn {

// Keeps the data under `maxmemory`, by finishing deferred frees and then by evicting.
class RoomMaker {
 public:
  enum class Room : uint8_t {
    kEnough,
    kSoon,  // writers have outrun eviction, and must give it time
    kNone,
  };

  RoomMaker(const Config& config, const MemoryBudget& budget, Keyspace& keyspace,
            const Persistence& persistence, const Replicas& replicas, const SliceTimer& timer)
      : config_(config),
        budget_(budget),
        reclaimer_(keyspace.shared().reclaimer),
        evictor_(keyspace),
        persistence_(persistence),
        replicas_(replicas),
        timer_(timer) {}

  // Works for the rest of the slice at most.
  Room make_room();
  // Whether that left work for another slice.
  bool is_behind() const { return lowest_excess_ != SIZE_MAX; }
  size_t not_evictable() const;

 private:
  size_t excess() const;
  Room catch_up_later();

  const Config& config_;
  const MemoryBudget& budget_;
  Reclaimer& reclaimer_;
  Evictor evictor_;
  const Persistence& persistence_;
  const Replicas& replicas_;
  const SliceTimer& timer_;
  size_t lowest_excess_ = SIZE_MAX;  // since it fell behind
};

}  // namespace venn
