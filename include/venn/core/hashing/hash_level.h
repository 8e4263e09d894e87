#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "venn/core/memory.h"
#include "venn/core/shared.h"
#include "venn/core/weight_tree.h"

namespace venn {

// The hashes that share their top `depth` bits with some hash, as a mask of the other bits.
inline uint64_t range_mask(unsigned depth) { return UINT64_MAX >> depth; }
inline uint64_t range_start(uint64_t hash, unsigned depth) { return hash & ~range_mask(depth); }
// The bit that tells the two halves of such a range apart.
inline uint64_t half_bit(unsigned depth) { return uint64_t{1} << (63 - depth); }

// One level of a directory: a range of hashes, divided among parts by the bits that follow its
// prefix. A Part offers `depth` and `size`. A copy of a level shares the parts.
template <typename Part>
class HashLevel : public Shareable {
 public:
  struct Ranked {
    const Part& part;
    size_t rank;  // within the part
  };

  explicit HashLevel(unsigned depth) : depth_(static_cast<uint8_t>(depth)), slots_(1) {}

  unsigned depth() const { return depth_; }
  size_t size() const { return size_; }
  size_t memory_usage() const {
    return allocated_size(this) + allocated_size(slots_.data()) + weights_.memory_usage();
  }

  const Part& part(uint64_t hash) const { return *slots_[slot_of(hash)].part; }

  // The part for a hash, shared with no other level. Its size is about to change by `growth`.
  Part& edit(uint64_t hash, ptrdiff_t growth) {
    const size_t first = slot_of(range_start(hash, part(hash).depth()));
    Slot& slot = slots_[first];
    Part& edited = slot.owner.edit();
    if (&edited != slot.part) [[unlikely]]
      point_at(first, edited);
    reweigh(first, growth);
    return edited;
  }

  // The part's range must be vacant.
  void place(uint64_t hash, Shared<Part> placed) {
    if (placed->depth() > slot_depth()) set_bits(placed->depth() - depth_);
    const size_t first = slot_of(range_start(hash, placed->depth()));
    point_at(first, *placed);
    reweigh(first, static_cast<ptrdiff_t>(placed->size()));
    slots_[first].owner = std::move(placed);
  }

  // Leaves the part's range vacant, for `place` to fill.
  Shared<Part> take(uint64_t hash) {
    const size_t first = slot_of(range_start(hash, part(hash).depth()));
    Shared<Part> taken = std::move(slots_[first].owner);
    for (Slot& slot : slots_from(first, *taken)) slot.part = nullptr;
    reweigh(first, -static_cast<ptrdiff_t>(taken->size()));
    return taken;
  }

  // Halves the slots for as long as no part needs them all.
  void shrink() {
    while (bits_ > 0 && !has_deepest_part()) set_bits(bits_ - 1U);
  }

  // Calls `visit(first_hash, part)` in order. `hash` is any in this level's range.
  template <typename Visit>
  void for_each(uint64_t hash, Visit&& visit) const {
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (slots_[i].owner) visit(range_start(hash, depth_) | (i << shift_), slots_[i].owner);
    }
  }

  Ranked locate(size_t rank) const {
    const auto found = weights_.locate(rank, slots_.size(), [&](size_t slot) {
      return slots_[slot].owner ? slots_[slot].part->size() : 0;
    });
    return {*slots_[found.part].part, found.rank};
  }

  // For taking a level apart: the last part that has not been reset, or null. No lookup may follow.
  Shared<Part>* last_owner() {
    while (!slots_.empty() && !slots_.back().owner) slots_.pop_back();
    return slots_.empty() ? nullptr : &slots_.back().owner;
  }

 private:
  // A part shallower than the slots fills several, and the first of them owns it.
  struct Slot {
    const Part* part = nullptr;
    Shared<Part> owner;
  };

  unsigned slot_depth() const { return unsigned{depth_} + bits_; }
  size_t slot_of(uint64_t hash) const { return (hash >> shift_) & mask_; }

  std::span<Slot> slots_from(size_t first, const Part& covering) {
    return std::span(slots_).subspan(first, size_t{1} << (slot_depth() - covering.depth()));
  }
  void point_at(size_t first, const Part& covering) {
    for (Slot& slot : slots_from(first, covering)) slot.part = &covering;
  }
  void reweigh(size_t slot, ptrdiff_t growth) {
    size_ += static_cast<size_t>(growth);
    weights_.add(slot, growth);
  }

  bool has_deepest_part() const {
    for (size_t i = 0; i < slots_.size(); i += 2) {
      if (slots_[i].part != slots_[i + 1].part) return true;
    }
    return false;
  }

  void set_bits(unsigned bits) {
    std::vector<Slot> resized(size_t{1} << bits);
    for (size_t i = 0; i < resized.size(); ++i) {
      Slot& source = slots_[(i << bits_) >> bits];
      resized[i] = {source.part, std::move(source.owner)};
    }
    slots_ = std::move(resized);
    bits_ = static_cast<uint8_t>(bits);
    mask_ = static_cast<uint32_t>(slots_.size() - 1);
    shift_ = static_cast<uint8_t>(bits == 0 ? 0 : 64 - slot_depth());
    weights_.forget();
  }

  uint8_t depth_;
  uint8_t bits_ = 0;
  uint8_t shift_ = 0;
  uint32_t mask_ = 0;
  std::vector<Slot> slots_;
  size_t size_ = 0;
  mutable WeightTree weights_;
};

}  // namespace venn
