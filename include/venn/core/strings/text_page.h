#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "venn/core/ids/id_table.h"
#include "venn/core/memory.h"
#include "venn/core/strings/long_string.h"
#include "venn/core/strings/text_shape.h"

namespace venn {

// The pages of one shape, as in a slab allocator.
struct Slab {
  explicit Slab(TextShape common) : shape(std::move(common)) {}

  TextShape shape;
  size_t pages = 0;
  IdTable vacant;         // the pages that have room
  uint32_t lowest = 0;    // the first of those
  uint64_t last_use = 0;  // when it last filled a page, in pages filled
};

// The strings of 64 consecutive numbers, all of one shape. Their records lie in the order of their
// *slots* with no gaps, so a page takes memory only for those that it has.
class TextPage {
 public:
  static constexpr unsigned kSlots = 64;

  TextPage() = default;
  TextPage(const TextPage&) = delete;
  TextPage& operator=(const TextPage&) = delete;
  ~TextPage() { remove(used_); }

  // For an empty page. The records of long strings are their addresses.
  void assign(Slab& slab, bool holds_long_strings);

  Slab& slab() const { return *slab_; }
  // A bit for each slot.
  uint64_t used() const { return used_; }
  bool is_full() const { return used_ == UINT64_MAX; }
  bool holds_long_strings() const { return holds_long_strings_; }
  bool has_lost_any() const { return has_lost_any_; }

  [[gnu::always_inline]] const char* record(unsigned slot) const {
    return records_ + (rank_of(slot) * record_size_);
  }
  // It is unpacked at `out`, unless it is long.
  [[gnu::always_inline]] std::string_view text(unsigned slot, char* out) const {
    if (holds_long_strings_) [[unlikely]]
      return long_string(slot)->text();
    slab_->shape.unpack(record(slot), out);
    return {out, slab_->shape.length()};
  }
  // The same for some of its numbers. Returns the end of what it unpacked.
  [[gnu::always_inline]] char* unpack(Ids numbers, std::string_view* texts, char* out) const {
    const auto slot_at = [&](size_t i) { return static_cast<unsigned>(numbers[i] % kSlots); };
    if (holds_long_strings_) [[unlikely]] {
      for (size_t i = 0; i < numbers.size(); ++i) texts[i] = long_string(slot_at(i))->text();
      return out;
    }
    const size_t length = slab_->shape.length();
    for (size_t i = 0; i < numbers.size(); ++i) texts[i] = {out + (i * length), length};
    const auto record_at = [&, used = used_, first = records_, size = record_size_](size_t i) {
      return first + (rank_among(used, slot_at(i)) * size);
    };
    slab_->shape.unpack_each(numbers.size(), record_at, out);
    return out + (numbers.size() * length);
  }
  bool spells(unsigned slot, std::string_view wanted) const {
    if (holds_long_strings_) [[unlikely]]
      return long_string(slot)->text() == wanted;
    return slab_->shape.spells(record(slot), wanted);
  }
  size_t bytes_of(unsigned slot) const {
    return record_size_ + (holds_long_strings_ ? allocated_size(long_string(slot)) : 0);
  }
  // Of its records alone.
  size_t memory_usage() const { return capacity_ == 0 ? 0 : allocated_size(records_); }
  bool has_spare_record() const { return size_ < capacity_; }
  size_t size() const { return size_; }
  void reserve(size_t records);

  unsigned lowest_free_slot() const { return static_cast<unsigned>(std::countr_one(used_)); }
  // The slot must be free, and there must be a spare record.
  void add(unsigned slot, const char* added);
  // Takes a bit for each slot.
  void remove(uint64_t slots);

 private:
  [[gnu::always_inline]] static size_t rank_among(uint64_t used, unsigned slot) {
    // Most pages have no gap, and the plainest x86-64 has no instruction to count bits.
    if ((used & (used + 1)) == 0) [[likely]]
      return slot;
    return static_cast<size_t>(std::popcount(used & ((uint64_t{1} << slot) - 1)));
  }
  size_t rank_of(unsigned slot) const { return rank_among(used_, slot); }
  LongString* long_string(unsigned slot) const {
    return static_cast<LongString*>(load<void*>(record(slot)));
  }

  uint64_t used_ = 0;
  char* records_ = nullptr;  // not a Buffer, so that two pages fit a cache line
  Slab* slab_ = nullptr;
  uint8_t record_size_ = 0;
  uint8_t size_ = 0;
  uint8_t capacity_ = 0;
  bool holds_long_strings_ = false;
  bool has_lost_any_ = false;
};

}  // namespace venn
