#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace venn {

// An id is an integer member with its sign bit flipped, so that unsigned order is numeric order.
inline uint64_t to_id(int64_t number) {
  return static_cast<uint64_t>(number) ^ (uint64_t{1} << 63);
}
inline int64_t from_id(uint64_t id) { return static_cast<int64_t>(id ^ (uint64_t{1} << 63)); }

// Ascending, with no repeats.
using Ids = std::span<const uint64_t>;

// A chunk is the 65,536 ids that differ only in their low 16 bits.
inline constexpr size_t kChunkSize = 65536;
inline uint64_t chunk_start(uint64_t id) { return id & ~uint64_t{kChunkSize - 1}; }
inline uint64_t chunk_last(uint64_t id) { return id | (kChunkSize - 1); }
inline uint16_t low_of(uint64_t id) { return static_cast<uint16_t>(id); }

// How many of the first `count` positions pass a test that none passes once one has failed.
// Branch-free, since searches are unpredictable.
template <typename Passes>
[[gnu::always_inline]] inline size_t count_passing(size_t count, const Passes& passes) {
  if (count == 0) return 0;
  size_t first = 0;
  for (; count > 1; count -= count / 2) {
    const size_t middle = first + (count / 2);
    first = passes(middle) ? middle : first;
  }
  return first + static_cast<size_t>(passes(first));
}

template <typename T>
inline size_t count_below(std::span<const T> ascending, std::type_identity_t<T> value) {
  return count_passing(ascending.size(), [&](size_t i) { return ascending[i] < value; });
}

// For a count that is likely to be small, or everything.
inline size_t count_through(Ids ids, uint64_t last) {
  if (ids.empty() || ids.back() <= last) return ids.size();
  size_t reach = 4;
  while (reach < ids.size() && ids[reach] <= last) reach *= 4;
  return count_below(ids.first(std::min(reach, ids.size())), last + 1);
}

}  // namespace venn
