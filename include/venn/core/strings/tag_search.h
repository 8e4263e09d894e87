#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "venn/core/bytes.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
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
// `tops(at)` gives the top 32 bits of four slots.
template <typename Tops>
size_t tops_below(Tops&& tops, uint16_t tag) {
  const auto below = [&](size_t at) {
    return _mm_cmplt_epi32(_mm_srli_epi32(tops(at), 16), _mm_set1_epi32(tag));
  };
  const int mask = _mm_movemask_epi8(_mm_packs_epi32(below(0), below(4)));
  return static_cast<size_t>(std::countr_one(static_cast<unsigned>(mask))) / 2;
}

inline size_t slots_below(const uint32_t* slots, uint16_t tag) {
  return tops_below([&](size_t at) { return load<__m128i>(slots + at); }, tag);
}

inline size_t slots_below(const uint64_t* slots, uint16_t tag) {
  constexpr int kOddLanes = 0b11'01'11'01;
  return tops_below(
      [&](size_t at) {
        return _mm_castps_si128(
            _mm_shuffle_ps(load<__m128>(slots + at), load<__m128>(slots + at + 2), kOddLanes));
      },
      tag);
}
#elif defined(__aarch64__)
inline size_t slots_below(const uint32_t* slots, uint16_t tag) {
  const uint16x8_t tags =
      vshrn_high_n_u32(vshrn_n_u32(vld1q_u32(slots), 16), vld1q_u32(slots + 4), 16);
  const uint8x8_t below = vmovn_u16(vcltq_u16(tags, vdupq_n_u16(tag)));
  return static_cast<size_t>(std::countr_one(vget_lane_u64(vreinterpret_u64_u8(below), 0))) / 8;
}
#endif

}  // namespace venn
