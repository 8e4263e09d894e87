#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace venn {

// The largest sets that the compact encodings hold.
struct SetLimits {
  // Whatever the settings allow, a payload's size has to fit its header.
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  bool fits_intset(size_t size) const {
    return std::cmp_less_equal(size, intset_entries) && size < kMaxBytes / sizeof(int64_t);
  }
  // `bytes` is the payload's size so far.
  bool fits_listpack(size_t size, size_t longest, size_t bytes) const {
    return std::cmp_less_equal(size, listpack_entries) &&
           std::cmp_less_equal(longest, listpack_value) && bytes + longest < kMaxBytes;
  }

  // The same for the other types, whose count has 16 bits. A hash's values count as its fields do.
  bool fits_sorted_listpack(size_t size, size_t longest, size_t bytes) const {
    return std::cmp_less_equal(size, sorted_entries) && size <= UINT16_MAX &&
           std::cmp_less_equal(longest, sorted_value) && bytes + longest < kMaxBytes;
  }
  bool fits_hash_listpack(size_t size, size_t longest, size_t bytes) const {
    return std::cmp_less_equal(size, hash_entries) && size <= UINT16_MAX &&
           std::cmp_less_equal(longest, hash_value) && bytes + (2 * longest) < kMaxBytes;
  }

  int64_t intset_entries = 512;
  int64_t listpack_entries = 128;
  int64_t listpack_value = 64;
  int64_t sorted_entries = 128;
  int64_t sorted_value = 64;
  int64_t hash_entries = 512;
  int64_t hash_value = 64;
};

}  // namespace venn
