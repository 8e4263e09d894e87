#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "venn/core/hasher.h"
#include "venn/core/random.h"
#include "venn/core/weight_tree.h"

namespace venn {

// The hashes that share their top `depth` bits with some hash, as a mask of the other bits.
inline uint64_t range_mask(unsigned depth) { return UINT64_MAX >> depth; }
inline uint16_t tag_at(uint64_t hash, unsigned depth) {
  return static_cast<uint16_t>(hash >> (48 - depth));
}

// Extendible hashing: the top bits of a hash choose a segment of about a thousand items. Growing
// or shrinking rebuilds one segment at a time, so there is no rehashing state and no long pause.
//
// A Segment is built from a depth and ascending items, and offers `depth`, `index` (a TagIndex),
// `gather` (its items, ascending), `load` (its fullness, in units of kSplitLoad) and `is_full`.
template <typename Segment>
class HashDirectory {
 public:
  using Item = typename Segment::Item;
  static constexpr size_t kSplitLoad = 1024;
  // Scan cursors are positions in hash space, cut to this many bits.
  static constexpr unsigned kCursorBits = 48;

  explicit HashDirectory(const Hasher& hasher) : hasher_(&hasher) {}

  const Hasher& hasher() const { return *hasher_; }
  size_t size() const { return size_; }

  // The table must not be empty.
  const Segment& segment(uint64_t hash) const { return *slots_[slot_of(hash)].segment; }
  Segment& segment(uint64_t hash) { return *slots_[slot_of(hash)].segment; }

  // The segment for a hash, split first if it is crowded. Follow an insertion with `note_insert`.
  Segment& segment_with_room(uint64_t hash) {
    if (slots_.empty()) place(0, 0, {});
    while (should_split(segment(hash))) [[unlikely]]
      split(hash);
    return segment(hash);
  }

  void note_insert(uint64_t hash) { resize_segment(hash, 1); }

  void note_erase(uint64_t hash) {
    resize_segment(hash, -1);
    if (size_ == 0) {
      *this = HashDirectory(*hasher_);
      return;
    }
    while (should_merge(hash)) [[unlikely]]
      merge(hash);
  }

  // Builds a table whole: segments are appended in order until they cover hash space.
  void append(uint64_t first_hash, unsigned depth, std::span<const Item> items) {
    place(first_hash, depth, items);
    size_ += items.size();
  }

  // Calls `visit(segment, slot)` for about `count` items from the cursor on, and returns the next
  // cursor, or 0 at the end. A position in hash space keeps its meaning through splits and merges.
  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    uint64_t hash = cursor << (64 - kCursorBits);
    if (size_ == 0) return 0;
    do {
      const Segment& current = segment(hash);
      const unsigned depth = current.depth();
      const auto& index = current.index();
      // Stop between tags: a cursor cannot point inside a run of equal ones.
      const size_t first = index.lower_bound(tag_at(hash, depth));
      size_t last =
          count >= index.size() ? index.end() : std::min(index.end(), first + count + (count / 3));
      while (last < index.end() && (index[last] == index.kEmpty ||
                                    index.has_tag(index[last - 1], index.tag_of(index[last]))))
        ++last;
      size_t visited = 0;
      index.for_each(first, last, [&](auto slot) {
        visit(current, slot);
        ++visited;
      });
      count -= std::min(count, visited);
      hash = last == index.end() ? (hash | range_mask(depth)) + 1
                                 : (hash & ~range_mask(depth)) |
                                       (uint64_t{index.tag_of(index[last])} << (48 - depth));
    } while (hash != 0 && count > 0);
    return hash >> (64 - kCursorBits);
  }

  // A segment, with probability in proportion to its size.
  const Segment& pick_segment(Random& random) const {
    const auto place = weights_.locate(random.below(size_), slots_.size(), [&](size_t slot) {
      return slots_[slot].owned ? slots_[slot].owned->index().size() : 0;
    });
    return *slots_[place.part].segment;
  }

  // Takes a table apart, a segment at a time. Null when none is left. No lookup may follow.
  std::unique_ptr<Segment> pop_segment() {
    std::unique_ptr<Segment> last;
    for (; !last && !slots_.empty(); slots_.pop_back()) last = std::move(slots_.back().owned);
    return last;
  }

  size_t memory_usage() const {
    size_t bytes = allocated_size(slots_.data()) + weights_.memory_usage();
    for (const Slot& slot : slots_) {
      if (slot.owned) bytes += allocated_size(slot.segment) + slot.segment->memory_usage();
    }
    return bytes;
  }

 private:
  // A segment shallower than the directory fills several slots, and the first of them owns it.
  struct Slot {
    Segment* segment = nullptr;
    std::unique_ptr<Segment> owned;
  };

  size_t slot_of(uint64_t hash) const { return (hash >> 1) >> (63 - depth_); }
  static uint64_t top_bit(unsigned depth) { return uint64_t{1} << (63 - depth); }

  void resize_segment(uint64_t hash, ptrdiff_t change) {
    size_ += static_cast<size_t>(change);
    weights_.add(slot_of(hash & ~range_mask(segment(hash).depth())), change);
  }

  // Items that crowd one corner of hash space (a scan's output, added to a new table) would deepen
  // the directory out of all proportion. Their segment grows instead, for as long as it can.
  bool should_split(const Segment& crowded) const {
    if (crowded.load() < kSplitLoad) return false;
    return crowded.depth() < depth_ || slots_.size() < size_ / 16 || crowded.is_full();
  }

  bool should_merge(uint64_t hash) const {
    const Segment& sparse = segment(hash);
    if (sparse.depth() == 0 || sparse.load() > kSplitLoad / 4) return false;
    const Segment& buddy = segment(hash ^ top_bit(sparse.depth() - 1));
    return buddy.depth() == sparse.depth() && sparse.load() + buddy.load() <= kSplitLoad / 2;
  }

  // Keeps the segment alive while its items are copied to its successors.
  std::unique_ptr<Segment> take(uint64_t first_hash, std::vector<Item>& items) {
    const size_t slot = slot_of(first_hash);
    std::unique_ptr<Segment> taken = std::move(slots_[slot].owned);
    taken->gather(*hasher_, items);
    weights_.add(slot, -static_cast<ptrdiff_t>(taken->index().size()));
    deepest_ -= taken->depth() == depth_ ? 1U : 0U;
    return taken;
  }

  void place(uint64_t first_hash, unsigned depth, std::span<const Item> items) {
    if (slots_.empty() || depth > depth_) set_depth(depth);
    const auto covered =
        std::span(slots_).subspan(slot_of(first_hash), size_t{1} << (depth_ - depth));
    covered[0].owned = std::make_unique<Segment>(depth, items);
    for (Slot& slot : covered) slot.segment = covered[0].owned.get();
    weights_.add(slot_of(first_hash), std::ssize(items));
    deepest_ += depth == depth_ ? 1U : 0U;
  }

  void split(uint64_t hash) {
    const unsigned depth = segment(hash).depth();
    const uint64_t first = hash & ~range_mask(depth);
    const uint64_t middle = first | top_bit(depth);
    std::vector<Item> items;
    const auto old = take(first, items);
    const auto upper = std::ranges::lower_bound(items, middle, {}, &Item::hash);
    place(first, depth + 1, {items.begin(), upper});
    place(middle, depth + 1, {upper, items.end()});
  }

  void merge(uint64_t hash) {
    const unsigned depth = segment(hash).depth() - 1;
    const uint64_t first = hash & ~range_mask(depth);
    std::vector<Item> items;
    const auto lower = take(first, items);
    const auto upper = take(first | top_bit(depth), items);
    place(first, depth, items);
    if (deepest_ == 0) set_depth(depth_ - 1);
  }

  void set_depth(unsigned depth) {
    std::vector<Slot> resized(size_t{1} << depth);
    for (size_t i = 0; i < resized.size() && !slots_.empty(); ++i) {
      Slot& source = slots_[(i << depth_) >> depth];
      resized[i] = {source.segment, std::move(source.owned)};
    }
    // Only a shrinking directory can find segments already at its new depth.
    deepest_ = 0;
    if (depth < depth_) {
      for (size_t i = 0; i < resized.size(); ++i) {
        deepest_ += depth == 0 || resized[i].segment != resized[i ^ 1].segment ? 1U : 0U;
      }
    }
    slots_ = std::move(resized);
    depth_ = depth;
    weights_.forget();
  }

  const Hasher* hasher_;
  std::vector<Slot> slots_;
  size_t size_ = 0;
  unsigned depth_ = 0;
  unsigned deepest_ = 0;  // segments as deep as the directory; it halves when there are none
  mutable WeightTree weights_;
};

}  // namespace venn
