#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace venn {

// Drops most repeats from lists of ids, for a fraction of what sorting them would cost. No id may
// come in two of the lists.
class RepeatFilter {
 public:
  // Moves the rest to the front, and returns them.
  std::span<uint64_t> thin(std::span<uint64_t> ids) {
    constexpr size_t kTooFew = 512;
    constexpr unsigned kListsInARest = 16;
    if (ids.size() < kTooFew) return ids;
    if (resting_ != 0) {
      --resting_;
      return ids;
    }
    if (met_.empty()) {
      // Each slot begins with an id that does not belong in it.
      met_.resize(size_t{1} << kSlotBits);
      met_[slot_of(0)] = 1;
    }
    uint64_t* const met = met_.data();
    size_t kept = 0;
    for (const uint64_t id : ids) {
      ids[kept] = id;
      kept += static_cast<size_t>(std::exchange(met[slot_of(id)], id) != id);
    }
    if (kept > ids.size() - (ids.size() / 8)) resting_ = kListsInARest;
    return ids.first(kept);
  }

 private:
  static constexpr unsigned kSlotBits = 11;

  static size_t slot_of(uint64_t id) { return (id * 0x9e3779b97f4a7c15) >> (64 - kSlotBits); }

  std::vector<uint64_t> met_;
  unsigned resting_ = 0;  // after a list with few repeats
};

}  // namespace venn
