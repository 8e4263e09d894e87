// Part of each_target.h.

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr size_t kScoresAtOnce = 32;

HWY_INLINE uint64_t bits_in_range(const double* scores, double least, double greatest) {
  const hn::CappedTag<double, 8> d;
  uint64_t bits = 0;
#pragma GCC unroll 32
  for (size_t i = 0; i < kScoresAtOnce; i += hn::MaxLanes(d)) {
    const auto some = hn::LoadU(d, scores + i);
    const auto passes =
        hn::And(hn::Ge(some, hn::Set(d, least)), hn::Le(some, hn::Set(d, greatest)));
    std::array<uint8_t, 8> passing{};
    hn::StoreMaskBits(d, passes, passing.data());
    bits |= uint64_t{passing[0]} << i;
  }
  return bits;
}

inline void mark_in_range(std::span<const double> scores, double least, double greatest,
                          size_t first, uint64_t* bits) {
  const auto mark = [&](size_t index, uint64_t some) {
    const size_t at = first + index;
    bits[at / 64] |= some << (at % 64);
    bits[(at / 64) + 1] |= (some >> 1) >> (63 - (at % 64));
  };
  if (scores.size() < kScoresAtOnce) {
    for (size_t i = 0; i < scores.size(); ++i)
      mark(i, static_cast<uint64_t>(scores[i] >= least && scores[i] <= greatest));
    return;
  }
  // The last block is moved back to be whole. Marking a score twice does no harm.
  for (size_t i = 0; i < scores.size(); i += kScoresAtOnce) {
    const size_t start = std::min(i, scores.size() - kScoresAtOnce);
    mark(start, bits_in_range(&scores[start], least, greatest));
  }
}

HWY_INLINE uint64_t deposit(uint64_t bits, uint64_t places) {
#if HWY_TARGET == HWY_AVX2
  return _pdep_u64(bits, places);
#else
  uint64_t word = 0;
  for (; places != 0; places &= places - 1, bits >>= 1) word |= places & -places & -(bits & 1);
  return word;
#endif
}

inline size_t deposit_bits(const uint64_t* bits, const uint64_t* places, uint64_t* out) {
  size_t used = 0;
  for (size_t i = 0; i < kBitmapWords; ++i) {
    const size_t shift = used % 64;
    const uint64_t next =
        (bits[used / 64] >> shift) | ((bits[(used / 64) + 1] << 1) << (63 - shift));
    out[i] = deposit(next, places[i]);
    used += hwy::PopCount(places[i]);
  }
  return count_bits(out, kBitmapWords);
}

}  // namespace venn::HWY_NAMESPACE
