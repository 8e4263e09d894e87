#include "venn/engine/execution/evictor.h"

namespace venn {

// Buffers that carry deletions away do not count, or each eviction would call for another.
size_t Evictor::not_evictable() const {
  const size_t for_log = persistence_.is_logging() ? persistence_.status().buffered : 0;
  return for_log + replication_.replicas.buffered() + budget_.passing();
}

size_t Evictor::excess() const {
  const size_t used = budget_.used();
  if (used <= budget_.data_limit()) return 0;
  return used - std::min(used, budget_.data_limit() + not_evictable());
}

bool Evictor::may_remove_members() {
  const size_t data = budget_.data();
  least_while_full_ = data <= budget_.data_share() ? SIZE_MAX : std::min(least_while_full_, data);
  return data <= least_while_full_ || data - least_while_full_ <= budget_.least_room() / 2;
}

Evictor::Room Evictor::evict() {
  constexpr size_t kEvictionsPerLook = 16;  // at the clock
  const EvictionPolicy policy =
      replication_.role.is_replica() ? EvictionPolicy::kNone : config_.maxmemory_policy;
  Room room = Room::kEnough;
  for (size_t evicted = 0; excess() > 0;) {
    const bool has_freed = reclaimer_.step();
    if (!has_freed && !pool_.evict_one(policy, config_.maxmemory_samples, timer_.now())) {
      room = Room::kNone;
      break;
    }
    const bool looks = has_freed || ++evicted % kEvictionsPerLook == 0;
    if (looks && timer_.check_slice_over()) return go_on_later();
  }
  lowest_excess_ = SIZE_MAX;
  return room;
}

// Writers go on while the excess shrinks, as it does after the limit is lowered.
Evictor::Room Evictor::go_on_later() {
  const size_t now = excess();
  lowest_excess_ = std::min(lowest_excess_, now);
  return now - lowest_excess_ <= budget_.data_limit() / 32 ? Room::kEnough : Room::kSoon;
}

}  // namespace venn
