// Part of each_target.h.

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Each lane works on a block of its own.
using ChachaLanes = hn::CappedTag<uint32_t, kChachaBlocks>;
using ChachaWord = hn::Vec<ChachaLanes>;

template <int kBits>
HWY_INLINE void add_xor_rotate(ChachaWord& sum, ChachaWord added, ChachaWord& mixed) {
  sum = hn::Add(sum, added);
  mixed = hn::RotateRight<32 - kBits>(hn::Xor(mixed, sum));
}

HWY_INLINE void quarter_round(ChachaWord& a, ChachaWord& b, ChachaWord& c, ChachaWord& d) {
  add_xor_rotate<16>(a, b, d);
  add_xor_rotate<12>(c, d, b);
  add_xor_rotate<8>(a, b, d);
  add_xor_rotate<7>(c, d, b);
}

inline void chacha_blocks(const ChachaState& input, int rounds, uint32_t* out) {
  constexpr size_t kCounter = 12;
  const ChachaLanes d;
  for (size_t block = 0; block < kChachaBlocks; block += hn::Lanes(d)) {
    const auto initial = [&](size_t word) HWY_ATTR {
      return word == kCounter ? hn::Iota(d, input[word] + static_cast<uint32_t>(block))
                              : hn::Set(d, input[word]);
    };
    std::array<ChachaWord, kChachaWords> x;
#pragma GCC unroll 16
    for (size_t word = 0; word < kChachaWords; ++word) x[word] = initial(word);
    for (int round = 0; round < rounds; round += 2) {
      quarter_round(x[0], x[4], x[8], x[12]);
      quarter_round(x[1], x[5], x[9], x[13]);
      quarter_round(x[2], x[6], x[10], x[14]);
      quarter_round(x[3], x[7], x[11], x[15]);
      quarter_round(x[0], x[5], x[10], x[15]);
      quarter_round(x[1], x[6], x[11], x[12]);
      quarter_round(x[2], x[7], x[8], x[13]);
      quarter_round(x[3], x[4], x[9], x[14]);
    }
#pragma GCC unroll 16
    for (size_t word = 0; word < kChachaWords; ++word)
      hn::StoreU(hn::Add(x[word], initial(word)), d, out + (word * kChachaBlocks) + block);
  }
}

}  // namespace venn::HWY_NAMESPACE
