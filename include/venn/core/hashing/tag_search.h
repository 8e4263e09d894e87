#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "venn/core/bytes.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace venn {

inline constexpr size_t kSearchWidth = 8;

// How many of eight slots come before the first whose top 16 bits are at least `tag`.
template <typename Slot>
size_t slots_below(const Slot* slots, uint16_t tag) {
  size_t count = 0;
  while (count < kSearchWidth && slots[count] >> ((sizeof(Slot) * 8) - 16) < tag) ++count;
  return count;
}

#if defined(__SSE2__)
inline size_t slots_below(const uint64_t* slots, uint16_t tag) {
  constexpr int kOddLanes = 0b11'01'11'01;
  const auto below = [&](size_t at) {
    const __m128 tops =
        _mm_shuffle_ps(load<__m128>(slots + at), load<__m128>(slots + at + 2), kOddLanes);
    return _mm_cmplt_epi32(_mm_srli_epi32(_mm_castps_si128(tops), 16), _mm_set1_epi32(tag));
  };
  const int mask = _mm_movemask_epi8(_mm_packs_epi32(below(0), below(4)));
  return static_cast<size_t>(std::countr_one(static_cast<unsigned>(mask))) / 2;
}
#endif

}  // namespace venn
