#include "venn/engine/execution/room_maker.h"

namespace venn {

// Buffers that carry deletions away do not count, or each eviction would call for another.
size_t RoomMaker::not_evictable() const {
  const size_t for_log = persistence_.is_logging() ? persistence_.status().buffered : 0;
  return for_log + replicas_.buffered() + budget_.passing();
}

size_t RoomMaker::excess() const {
  const size_t used = budget_.used();
  if (budget_.limit() == 0 || used <= budget_.limit()) return 0;
  return used - std::min(used, budget_.limit() + not_evictable());
}

RoomMaker::Room RoomMaker::make_room() {
  constexpr size_t kEvictionsPerLook = 16;  // at the clock
  Room room = Room::kEnough;
  for (size_t evicted = 0; excess() > 0;) {
    const bool has_freed = reclaimer_.step();
    if (!has_freed && !evictor_.evict_one(config_.maxmemory_policy, config_.maxmemory_samples)) {
      room = Room::kNone;
      break;
    }
    const bool looks = has_freed || ++evicted % kEvictionsPerLook == 0;
    if (looks && timer_.check_slice_over()) return catch_up_later();
  }
  lowest_excess_ = SIZE_MAX;
  return room;
}

// Writers go on while the excess shrinks, as it does after the limit is lowered.
RoomMaker::Room RoomMaker::catch_up_later() {
  const size_t now = excess();
  lowest_excess_ = std::min(lowest_excess_, now);
  return now - lowest_excess_ <= budget_.limit() / 32 ? Room::kEnough : Room::kSoon;
}

}  // namespace venn
