#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>

namespace venn {

// An id is an integer member with its sign bit flipped, so that unsigned order is numeric order.
inline uint64_t to_id(int64_t number) {
  return static_cast<uint64_t>(number) ^ (uint64_t{1} << 63);
}
inline int64_t from_id(uint64_t id) { return static_cast<int64_t>(id ^ (uint64_t{1} << 63)); }

// A chunk is an aligned run of 32,768 ids: one 4 KiB page as a bitmap.
inline constexpr uint64_t kChunkMask = 32767;
inline constexpr size_t kChunkWords = 512;
inline uint64_t chunk_start(uint64_t id) { return id & ~kChunkMask; }
inline uint64_t chunk_last(uint64_t id) { return id | kChunkMask; }
inline size_t word_of(uint64_t id) { return (id & kChunkMask) / 64; }
inline uint64_t bit_of(uint64_t id) { return uint64_t{1} << (id % 64); }

// How many of the ascending ids are below `id`. Branch-free, since searches are unpredictable.
inline size_t ids_below(std::span<const uint64_t> ids, uint64_t id) {
  size_t first = 0;
  for (size_t count = ids.size(); count > 0; count /= 2) {
    first += ids[first + (count / 2)] < id ? count - (count / 2) : 0;
  }
  return first;
}

inline size_t ids_through(std::span<const uint64_t> ids, uint64_t id) {
  return id == UINT64_MAX ? ids.size() : ids_below(ids, id + 1);
}

// A view of some ids: an ascending list, or the bitmap of one chunk.
class IdBlock {
 public:
  IdBlock() = default;
  explicit IdBlock(std::span<const uint64_t> ids) : words_(ids.data()), size_(ids.size()) {}
  IdBlock(const uint64_t* bitmap, uint64_t start, size_t size)
      : words_(bitmap), size_(size), start_(start), dense_(true) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_dense() const { return dense_; }
  std::span<const uint64_t> ids() const { return {words_, size_}; }
  std::span<const uint64_t, kChunkWords> bitmap() const {
    return std::span<const uint64_t, kChunkWords>(words_, kChunkWords);
  }
  uint64_t start() const { return start_; }

  // Visits ids from `first` on, until `visit` returns false.
  template <typename Visit>
  bool visit_from(uint64_t first, Visit&& visit) const {
    if (!dense_)
      return std::ranges::all_of(ids().subspan(ids_below(ids(), first)), std::ref(visit));
    if (first > chunk_last(start_)) return true;
    first = std::max(first, start_);
    uint64_t wanted = ~(bit_of(first) - 1);
    for (size_t word = word_of(first); word < kChunkWords; ++word, wanted = UINT64_MAX) {
      for (uint64_t bits = words_[word] & wanted; bits != 0; bits &= bits - 1) {
        if (!visit(start_ + (word * 64) + static_cast<uint64_t>(std::countr_zero(bits))))
          return false;
      }
    }
    return true;
  }

  template <typename Visit>
  void for_each(Visit&& visit) const {
    visit_from(0, [&](uint64_t id) {
      visit(id);
      return true;
    });
  }

 private:
  const uint64_t* words_ = nullptr;
  size_t size_ = 0;
  uint64_t start_ = 0;
  bool dense_ = false;
};

}  // namespace venn
