#pragma once

#include <cstdint>
#include <utility>

#include "venn/core/strings/string_segment.h"

namespace venn {

// A loop over much of a segment, and the segment that will be passed over next.
struct SegmentPass {
  const StringSegment& segment;
  const StringSegment& next;
};

// Requests the records that follow a pass and the index that follows those, spread evenly over the
// pass's turns. A burst of requests would be partly dropped, and would overlap with no work.
class Pacer {
 public:
  Pacer(const SegmentPass& pass, size_t turns)
      : records_(pass.segment.arena().data()),
        record_stride_(pass.segment.arena().size() / (turns + 1)),
        slots_(reinterpret_cast<const char*>(pass.next.index().data())),
        slot_stride_(pass.next.index().memory_usage() / (turns + 1)) {}

  void turn() {
    prefetch(std::exchange(records_, records_ + record_stride_));
    prefetch(std::exchange(slots_, slots_ + slot_stride_));
  }

 private:
  const char* records_;
  size_t record_stride_;
  const char* slots_;
  size_t slot_stride_;
};

// A candidate, by its place among the others, and a slot that may hold the same member.
struct TagMatch {
  uint32_t candidate;
  uint32_t slot;
};

// Compares slots with hashes by their keys: the bits of a tag that the hashes know.
class TagKeys {
 public:
  // A hash may lack this many of the bits of its tag.
  static constexpr unsigned kMostUnknownBits = 2;

  TagKeys(const StringSegment& segment, unsigned known_bits)
      : index_(segment.index()),
        hash_shift_(32 - segment.depth()),
        slot_shift_(32 - std::min(16U, known_bits - segment.depth())) {}

  uint32_t of_slot(uint32_t slot) const { return slot >> slot_shift_; }
  uint32_t of_hash(uint64_t hash) const {
    return of_slot(static_cast<uint32_t>(hash >> hash_shift_));
  }

  // Where the slots with this key start, or would.
  const uint32_t* start_of(uint32_t key) const {
    return index_.data() + index_.lower_bound(StringSegment::Index::tag_of(key << slot_shift_));
  }

  // A slot with this key if there is one, or else a slot with another key or an empty one.
  uint32_t slot_for(uint32_t key) const {
    // The unknown bits can put a member's home one further, past an empty slot.
    const uint32_t* const start = start_of(key);
    return std::min(start[0], start[1]);
  }

 private:
  const StringSegment::Index& index_;
  unsigned hash_shift_;
  unsigned slot_shift_;
};

}  // namespace venn
