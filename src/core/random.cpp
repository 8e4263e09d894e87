#include "venn/core/random.h"

#include <algorithm>

#include "venn/core/vectors/kernels.h"

namespace venn {

Random::Random(const Key& key) { std::ranges::copy(key, &words_[kKeyAt]); }

void Random::refill() {
  static_assert(kBufferWords == kChachaWords * kChachaBlocks);
  constexpr int kRounds = 8;
  // No key is used twice, so the counter and the nonce can stay at zero.
  ChachaState input = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  std::ranges::copy(std::span(words_).subspan(kKeyAt), &input[4]);
  vector_kernels().chacha_blocks(input, kRounds, words_.data());
  next_ = 0;
}

uint64_t Random::below_large(uint64_t bound) {
  for (;;) {
    const Uint128 product = Uint128{(*this)()} * bound;
    const auto fraction = static_cast<uint64_t>(product);
    if (fraction >= bound || fraction >= -bound % bound)
      return static_cast<uint64_t>(product >> 64);
  }
}

}  // namespace venn
