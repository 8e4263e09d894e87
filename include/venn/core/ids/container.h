#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "venn/core/arena.h"
#include "venn/core/ids/id.h"
#include "venn/core/shared.h"
#include "venn/core/vectors/kernels.h"

namespace venn {

class IdLeaf;

using Lows = std::span<const uint16_t>;
// Ascending, with a gap between each and the next.
using Runs = std::span<const Run>;

inline constexpr size_t kBitmapBytes = kBitmapWords * sizeof(uint64_t);
// Past this, an array or a list of runs becomes a bitmap, which is a third larger and far faster.
inline constexpr size_t kMaxContainerBytes = 6144;

inline bool has_bit(const uint64_t* bitmap, uint16_t low) {
  return ((bitmap[low / 64] >> (low % 64)) & 1) != 0;
}
inline size_t length_of(Run run) { return size_t{run.last} - run.first + 1; }
inline size_t total_length(Runs runs) { return vector_kernels().count_run_values(runs); }
inline size_t runs_below(Runs runs, uint16_t low) {
  return count_passing(runs.size(), [&](size_t i) { return runs[i].last < low; });
}

// A view of the ids of one chunk, as their low 16 bits.
struct Container {
  // As wide as leaves no padding, which a copy would avoid with slow, overlapping moves.
  enum class Form : uint16_t { kArray, kRuns, kBitmap };  // NOLINT(performance-enum-size)

  static Container of_array(uint64_t start, Lows lows) {
    return {start, lows.data(), nullptr, static_cast<uint32_t>(lows.size()), 0, Form::kArray};
  }
  static Container of_runs(uint64_t start, Runs runs, size_t size) {
    return {start,
            runs.data(),
            nullptr,
            static_cast<uint32_t>(size),
            static_cast<uint16_t>(runs.size()),
            Form::kRuns};
  }
  static Container of_bitmap(uint64_t start, const uint64_t* bitmap, size_t size) {
    return {start, bitmap, nullptr, static_cast<uint32_t>(size), 0, Form::kBitmap};
  }
  // The ids must be of one chunk, and at least one.
  static Container of_ids(Ids ids, Arena& arena);

  bool is_array() const { return form == Form::kArray; }
  bool is_runs() const { return form == Form::kRuns; }
  bool is_bitmap() const { return form == Form::kBitmap; }
  bool is_full() const { return size == kChunkSize; }
  Lows array() const { return {static_cast<const uint16_t*>(data), size}; }
  Runs runs() const { return {static_cast<const Run*>(data), run_count}; }
  const uint64_t* bitmap() const { return static_cast<const uint64_t*>(data); }
  size_t bytes() const {
    if (is_bitmap()) return kBitmapBytes;
    return is_runs() ? runs().size_bytes() : array().size_bytes();
  }

  bool contains(uint16_t low) const {
    if (is_bitmap()) return has_bit(bitmap(), low);
    if (is_runs()) {
      const size_t rank = runs_below(runs(), low);
      return rank < run_count && runs()[rank].first <= low;
    }
    const size_t rank = count_below(array(), low);
    return rank < size && array()[rank] == low;
  }

  uint16_t at(size_t rank) const;
  // May stop once it has found `enough`.
  size_t count_runs(size_t enough = SIZE_MAX) const;
  void add_to(uint64_t* bits) const;
  // Returns the end of what it wrote.
  uint64_t* write_ids(uint64_t* out) const;

  // The form that suits it. A bitmap stays one unless another would be under `bitmap_floor` bytes.
  Form best_form(size_t bitmap_floor) const;
  Container in_form(Form wanted, Arena& arena) const {
    return wanted == form ? *this : converted(wanted, arena);
  }
  Runs as_runs(Arena& arena) const {
    return is_runs() ? runs() : converted(Form::kRuns, arena).runs();
  }
  Container copy(Arena& arena) const;

  // Visits ids from `first` on, until `visit` returns false.
  template <typename Visit>
  bool visit_from(uint64_t first, Visit&& visit) const {
    if (first > chunk_last(start)) return true;
    const uint16_t from = first > start ? low_of(first) : 0;
    if (is_bitmap()) return visit_bits(from, visit);
    if (is_runs()) return visit_runs(from, visit);
    return std::ranges::all_of(array().subspan(count_below(array(), from)),
                               [&](uint16_t low) { return visit(start + low); });
  }

  // Calls `visit(word, bits)` for the words of its bitmap. One may come more than once, or be zero.
  template <typename Visit>
  void for_each_word(Visit visit) const {
    if (is_bitmap()) {
      for (size_t word = 0; word < kBitmapWords; ++word) visit(word, bitmap()[word]);
    } else if (is_array()) {
      for (const uint16_t low : array()) visit(low / 64U, uint64_t{1} << (low % 64));
    }
    for (const Run run : is_runs() ? runs() : Runs()) {
      uint64_t bits = UINT64_MAX << (run.first % 64);
      for (size_t word = run.first / 64U; word < run.last / 64U; ++word)
        visit(word, std::exchange(bits, UINT64_MAX));
      visit(run.last / 64U, bits & (UINT64_MAX >> (63 - (run.last % 64))));
    }
  }

  uint64_t start = 0;
  const void* data = nullptr;
  // The leaf that stores it, if one does. A result can then share that leaf.
  const Shared<IdLeaf>* home = nullptr;
  uint32_t size = 0;
  uint16_t run_count = 0;
  Form form = Form::kArray;

 private:
  Container converted(Form wanted, Arena& arena) const;

  template <typename Visit>
  bool visit_runs(uint16_t from, Visit& visit) const {
    for (const Run run : runs().subspan(runs_below(runs(), from))) {
      for (size_t low = std::max(run.first, from); low <= run.last; ++low) {
        if (!visit(start + low)) return false;
      }
    }
    return true;
  }

  template <typename Visit>
  bool visit_bits(uint16_t from, Visit& visit) const {
    uint64_t wanted = UINT64_MAX << (from % 64);
    for (size_t word = from / 64; word < kBitmapWords; ++word, wanted = UINT64_MAX) {
      for (uint64_t bits = bitmap()[word] & wanted; bits != 0; bits &= bits - 1) {
        if (!visit(start + (word * 64) + static_cast<uint64_t>(std::countr_zero(bits))))
          return false;
      }
    }
    return true;
  }
};

// Ascending, and none of them empty.
using Containers = std::span<const Container>;

// An array for each chunk of the ids.
Containers to_containers(Ids ids, Arena& arena);
size_t count_chunks(Ids ids);

}  // namespace venn
