#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "venn/core/hasher.h"
#include "venn/core/hashing/hash_level.h"
#include "venn/core/random.h"

namespace venn {

inline constexpr size_t kSegmentLoad = 1024;

inline uint16_t tag_at(uint64_t hash, unsigned depth) {
  return static_cast<uint16_t>(hash >> (48 - depth));
}

// Extendible hashing in two levels: the top bits of a hash choose a page, and the next ones a
// segment of about a thousand items. Growing or shrinking rebuilds one segment or page at a time.
// A copy shares everything, and a write then copies only the root, one page and one segment.
//
// A Segment is Shareable, is built from a depth and ascending items, and offers `depth`, `size`,
// `index` (a TagIndex), `gather` (its items, ascending), `prefetch_items`, `memory_usage`, `load`
// (its fullness, where kSegmentLoad is full) and `is_crowded`.
template <typename Segment>
class HashDirectory {
 public:
  using Item = typename Segment::Item;
  // Scan cursors are positions in hash space, cut to this many bits.
  static constexpr unsigned kCursorBits = 48;

  explicit HashDirectory(const Hasher& hasher) : hasher_(&hasher) {}

  const Hasher& hasher() const { return *hasher_; }
  size_t size() const { return size_; }

  // The table must not be empty.
  [[gnu::always_inline]] const Segment& segment(uint64_t hash) const {
    return root_ ? root_->part(hash).part(hash) : *only_;
  }

  // `add(segment)` must add one item with this hash. Positions in the segment are as they were.
  template <typename Add>
  void insert(uint64_t hash, Add&& add) {
    if (!root_ && !only_) place(0, make_segment(0, {}));
    if (change(hash, 1, add).is_crowded()) [[unlikely]]
      split(hash);
  }

  // Likewise, `remove(segment)` must remove one.
  template <typename Remove>
  void erase(uint64_t hash, Remove&& remove) {
    const size_t load = change(hash, -1, remove).load();
    if (size_ == 0) {
      *this = HashDirectory(*hasher_);
    } else if (load <= kSegmentLoad / 4) {
      while (can_merge(hash)) merge(hash);
    }
  }

  // Gives a new table the segments for `count` items, which saves splitting its way there.
  void reserve(size_t count) {
    if (root_ || only_ || count <= kSegmentLoad) return;
    const auto depth = static_cast<unsigned>(std::bit_width(count / kSegmentLoad));
    uint64_t hash = 0;
    do {
      place(hash, make_segment(depth, {}));
      hash += range_mask(depth) + 1;
    } while (hash != 0);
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
      current.prefetch_items(first, last);
      size_t visited = 0;
      index.for_each(first, last, [&](auto slot) {
        visit(current, slot);
        ++visited;
      });
      count -= std::min(count, visited);
      hash = last == index.end()
                 ? (hash | range_mask(depth)) + 1
                 : range_start(hash, depth) | (uint64_t{index.tag_of(index[last])} << (48 - depth));
    } while (hash != 0 && count > 0);
    return hash >> (64 - kCursorBits);
  }

  // A segment, with probability in proportion to its size.
  const Segment& pick_segment(Random& random) const {
    if (!root_) return *only_;
    const auto page = root_->locate(random.below(size_));
    return page.part.locate(page.rank).part;
  }

  // Takes a table apart, a segment at a time, passing over whatever a copy keeps alive. Null when
  // none is left. No lookup may follow.
  Shared<Segment> pop_segment() {
    while (root_ && !root_.is_shared()) {
      Shared<Page>* page = root_.edit().last_owner();
      if (page == nullptr) break;
      Shared<Segment>* last = page->is_shared() ? nullptr : page->edit().last_owner();
      if (last != nullptr) return std::move(*last);
      page->reset();
    }
    root_.reset();
    return std::move(only_);
  }

  // Counts shared pieces in full.
  size_t memory_usage() const {
    if (!root_) return segment_bytes_;
    size_t bytes = segment_bytes_ + root_->memory_usage();
    root_->for_each(0, [&](uint64_t, const Shared<Page>& page) { bytes += page->memory_usage(); });
    return bytes;
  }

 private:
  using Page = HashLevel<Segment>;
  using Root = HashLevel<Page>;

  // At 100M items, the root and a page are then about equally cheap to copy.
  static constexpr unsigned kPageBits = 8;

  static Shared<Segment> make_segment(unsigned depth, std::span<const Item> items) {
    return Shared<Segment>::make(depth, items);
  }
  static size_t bytes_of(const Segment& counted) {
    return sizeof(Segment) + counted.memory_usage();
  }

  template <typename Change>
  const Segment& change(uint64_t hash, ptrdiff_t growth, Change& apply) {
    segment_bytes_ -= segment(hash).memory_usage();
    Segment& changed = root_ ? root_.edit().edit(hash, growth).edit(hash, growth) : only_.edit();
    apply(changed);
    segment_bytes_ += changed.memory_usage();
    size_ += static_cast<size_t>(growth);
    return changed;
  }

  void place(uint64_t hash, Shared<Segment> placed) {
    size_ += placed->size();
    segment_bytes_ += bytes_of(*placed);
    if (placed->depth() == 0) {
      root_.reset();
      only_ = std::move(placed);
      return;
    }
    if (!root_) {
      root_ = Shared<Root>::make(0U);
      root_.edit().place(0, Shared<Page>::make(0U));
    }
    Root& root = root_.edit();
    while (placed->depth() > root.part(hash).depth() + kPageBits) split_page(root, hash);
    if (placed->depth() < root.part(hash).depth()) join_vacant_pages(root, hash);
    Page& page = root.edit(hash, static_cast<ptrdiff_t>(placed->size()));
    page.place(hash, std::move(placed));
  }

  // The result keeps the items alive while they are copied to the segment's successors.
  Shared<Segment> take(uint64_t hash, std::vector<Item>& items) {
    const auto shrinkage = -static_cast<ptrdiff_t>(segment(hash).size());
    Shared<Segment> taken =
        root_ ? root_.edit().edit(hash, shrinkage).take(hash) : std::move(only_);
    size_ -= taken->size();
    segment_bytes_ -= bytes_of(*taken);
    taken->gather(*hasher_, items);
    return taken;
  }

  static void split_page(Root& root, uint64_t hash) {
    const Shared<Page> old = root.take(hash);
    const uint64_t bit = half_bit(old->depth());
    for (const uint64_t side : {uint64_t{0}, bit}) {
      auto half = Shared<Page>::make(old->depth() + 1);
      old->for_each(hash, [&](uint64_t first, const Shared<Segment>& each) {
        if ((first & bit) == side) half.edit().place(first, each);
      });
      root.place((hash & ~bit) | side, std::move(half));
    }
  }

  // Two pages become one when their last segments do.
  static void join_vacant_pages(Root& root, uint64_t hash) {
    const unsigned depth = root.take(hash)->depth() - 1;
    root.take(hash ^ half_bit(depth));
    root.place(hash, Shared<Page>::make(depth));
    root.shrink();
  }

  [[gnu::noinline]] void split(uint64_t hash) {
    std::vector<Item> items;
    const Shared<Segment> old = take(hash, items);
    place_halves(range_start(hash, old->depth()), old->depth(), items);
  }

  // Items that crowd one corner of hash space, as a scan's output does, take several halvings.
  void place_halves(uint64_t first, unsigned depth, std::span<const Item> items) {
    const uint64_t middle = first | half_bit(depth);
    const auto upper = std::ranges::lower_bound(items, middle, {}, &Item::hash);
    const auto place_half = [&](uint64_t start, std::span<const Item> half) {
      if (half.size() == items.size()) {
        place_halves(start, depth + 1, half);
      } else {
        place(start, make_segment(depth + 1, half));
      }
    };
    place_half(first, {items.begin(), upper});
    place_half(middle, {upper, items.end()});
  }

  bool can_merge(uint64_t hash) const {
    const Segment& sparse = segment(hash);
    if (sparse.depth() == 0 || sparse.load() > kSegmentLoad / 4) return false;
    const Segment& buddy = segment(hash ^ half_bit(sparse.depth() - 1));
    return buddy.depth() == sparse.depth() && sparse.load() + buddy.load() <= kSegmentLoad / 2;
  }

  void merge(uint64_t hash) {
    const unsigned depth = segment(hash).depth() - 1;
    std::vector<Item> items;
    const Shared<Segment> lower = take(hash & ~half_bit(depth), items);
    const Shared<Segment> upper = take(hash | half_bit(depth), items);
    place(hash, make_segment(depth, items));
    if (root_) root_.edit().edit(hash, 0).shrink();
  }

  // A table of one segment, as most are, has no root.
  Shared<Root> root_;
  Shared<Segment> only_;
  size_t size_ = 0;
  size_t segment_bytes_ = 0;
  const Hasher* hasher_;
};

}  // namespace venn
