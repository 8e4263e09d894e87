#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "venn/core/hashing/tag_search.h"
#include "venn/core/memory.h"
#include "venn/core/random.h"

namespace venn {

// The index of one segment: linear probing, kept in hash order. A slot is a 16-bit tag (the hash
// bits that follow the segment's prefix) above a payload. Order gives three things: a miss ends as
// early as a hit, resizing needs no hashing, and a walk of the slots is a walk of hash space.
template <typename Slot>
class TagIndex {
 public:
  static constexpr Slot kEmpty = std::numeric_limits<Slot>::max();
  static constexpr unsigned kPayloadBits = (sizeof(Slot) * 8) - 16;
  // Slots past the last home: room to overflow, then one search's width that stays empty.
  static constexpr size_t kTail = 2 * kSearchWidth;

  static size_t home_among(size_t homes, uint16_t tag) { return (tag * homes) >> 16; }
  static Slot make_slot(uint16_t tag, Slot payload) {
    return (Slot{tag} << kPayloadBits) | payload;
  }
  static uint16_t tag_of(Slot slot) { return static_cast<uint16_t>(slot >> kPayloadBits); }
  static Slot payload_of(Slot slot) { return slot & (kEmpty >> 16); }
  static bool has_tag(Slot slot, uint16_t tag) { return (tag_of(slot) == tag) & (slot != kEmpty); }

  TagIndex() = default;
  // Every slot keeps its position.
  TagIndex(const TagIndex& other)
      : slots_(other.slots_.capacity()), homes_(other.homes_), size_(other.size_) {
    Slot* const copied = std::copy_n(other.slots_.data(), other.slots_.capacity(), slots_.data());
    std::fill(copied, slots_.data() + slots_.capacity(), kEmpty);
  }
  TagIndex& operator=(const TagIndex&) = delete;

  // `next_slot` is called `count` times and yields slots in order.
  template <typename NextSlot>
  void assign(size_t count, NextSlot&& next_slot) {
    slots_ = Buffer<Slot>(count + (count / 3) + kTail + 4);
    std::fill_n(slots_.data(), slots_.capacity(), kEmpty);
    homes_ = static_cast<uint32_t>(slots_.capacity() - kTail);
    size_ = static_cast<uint32_t>(count);
    // In locals, because `next_slot` writes bytes, which for all the compiler knows could be these.
    const size_t homes = homes_;
    Slot* slots = slots_.data();
    for (size_t position = 0; count > 0; --count, ++position) {
      const Slot slot = next_slot();
      position = std::max(position, home_among(homes, tag_of(slot)));
      if (position >= homes) [[unlikely]] {
        keep_end_empty(position);
        slots = slots_.data();
      }
      slots[position] = slot;
    }
  }

  size_t size() const { return size_; }

  const Slot* data() const { return slots_.data(); }
  size_t end() const { return slots_.capacity() - kSearchWidth; }
  size_t memory_usage() const { return slots_.bytes(); }
  Slot operator[](size_t position) const { return slots_[position]; }
  Slot& operator[](size_t position) { return slots_[position]; }

  void prefetch(uint16_t tag) const {
    venn::prefetch(&slots_[home(tag)]);
    venn::prefetch(&slots_[home(tag) + kSearchWidth - 1]);
  }

  // Where the slots with this tag start, or would.
  [[gnu::always_inline]] size_t lower_bound(uint16_t tag) const {
    for (size_t position = home(tag);; position += kSearchWidth) {
      const size_t below = slots_below(&slots_[position], tag);
      if (below < kSearchWidth) [[likely]]
        return position + below;
    }
  }

  void insert(size_t position, Slot slot) {
    for (; slot != kEmpty; ++position) std::swap(slot, slots_[position]);
    keep_end_empty(position - 1);
    if (size_t{++size_} * 8 > size_t{homes_} * 7) refit();
  }

  void erase(size_t position) {
    for (; slots_[position + 1] != kEmpty && home(tag_of(slots_[position + 1])) <= position;
         ++position) {
      slots_[position] = slots_[position + 1];
    }
    slots_[position] = kEmpty;
    if (--size_ < homes_ / 3 && homes_ > kTail) refit();
  }

  // Uniform, because an empty slot is redrawn and never walked past.
  Slot pick(Random& random) const {
    for (;;) {
      if (const Slot slot = slots_[random.below(end())]; slot != kEmpty) return slot;
    }
  }

  // Calls `visit` with the occupied slots in [first, last). They are packed together first, since
  // a branch on each slot's emptiness is too random to predict.
  template <typename Visit>
  void for_each(size_t first, size_t last, Visit&& visit) const {
    std::array<Slot, 128> packed;
    while (first < last) {
      size_t count = 0;
      for (const size_t stop = std::min(last, first + packed.size()); first < stop; ++first) {
        packed[count] = slots_[first];
        count += slots_[first] != kEmpty ? 1U : 0U;
      }
      for (size_t i = 0; i < count; ++i) visit(packed[i]);
    }
  }

 private:
  size_t home(uint16_t tag) const { return home_among(homes_, tag); }

  void keep_end_empty(size_t occupied) {
    if (occupied < end()) [[likely]]
      return;
    const size_t old_capacity = slots_.capacity();
    slots_.resize(old_capacity + kTail);
    std::fill(slots_.data() + old_capacity, slots_.data() + slots_.capacity(), kEmpty);
  }

  void refit() {
    Buffer<Slot> old = std::move(slots_);
    size_t count = 0;
    for (size_t i = 0; i < old.capacity(); ++i) {
      const Slot slot = old[i];
      old[count] = slot;
      count += slot != kEmpty ? 1U : 0U;
    }
    assign(count, [next = old.data()]() mutable { return *next++; });
  }

  Buffer<Slot> slots_;
  uint32_t homes_ = 0;
  uint32_t size_ = 0;
};

}  // namespace venn
