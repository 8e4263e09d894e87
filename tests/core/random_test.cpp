#include "venn/core/random.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "venn/core/vectors/kernels.h"

namespace venn {
namespace {

using ChachaOutput = std::array<uint32_t, kChachaWords * kChachaBlocks>;

constexpr ChachaState kZeroKey = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};

ChachaState chacha_block(const VectorKernels& kernels, const ChachaState& input, int rounds,
                         size_t block) {
  ChachaOutput all;
  kernels.chacha_blocks(input, rounds, all.data());
  ChachaState words;
  for (size_t i = 0; i < words.size(); ++i) words[i] = all[(i * kChachaBlocks) + block];
  return words;
}

// RFC 8439, section 2.3.2.
TEST(Chacha, EveryLaneOfEveryKernelGivesTheBlockOfTheRfc) {
  ChachaState input = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 0x03020100, 0x07060504,
                       0x0b0a0908, 0x0f0e0d0c, 0x13121110, 0x17161514, 0x1b1a1918, 0x1f1e1d1c,
                       0x00000001, 0x09000000, 0x4a000000, 0x00000000};
  const ChachaState expected = {0xe4e7f110, 0x15593bd1, 0x1fdd0f50, 0xc47120a3,
                                0xc7f4d1c7, 0x0368c033, 0x9aaa2204, 0x4e6cd4c3,
                                0x466482d2, 0x09aa9f07, 0x05d7c214, 0xa2028bd9,
                                0xd19c12b5, 0xb94e16de, 0xe883d0cb, 0x4e3c50a2};
  for (const VectorKernels* kernels : supported_vector_kernels()) {
    for (uint32_t block = 0; block < kChachaBlocks; ++block) {
      input[12] = 1 - block;
      EXPECT_EQ(chacha_block(*kernels, input, 20, block), expected) << kernels->name << block;
    }
  }
}

TEST(RandomWords, AreChacha8UnderAKeyThatIsNeverGivenOut) {
  Random random(Random::Key{});
  ChachaState input = kZeroKey;
  // The published stream for the zero key begins 3e 00 ef 2f 89 5f 40 d6.
  const ChachaState first = chacha_block(vector_kernels(), input, 8, 0);
  EXPECT_EQ(first[0], 0x2fef003eU);
  EXPECT_EQ(first[1], 0xd6405f89U);
  for (int buffer = 0; buffer < 3; ++buffer) {
    ChachaOutput words;
    vector_kernels().chacha_blocks(input, 8, words.data());
    const size_t key_at = words.size() - 8;
    for (size_t i = 0; i < key_at; i += 2)
      ASSERT_EQ(random(), (uint64_t{words[i]} << 32) | words[i + 1]);
    std::copy_n(&words[key_at], 8, &input[4]);
  }
}

// Without the redraws, every third number below the larger bounds would come up too often.
TEST(RandomWords, NoNumberBelowABoundIsFavoured) {
  constexpr int kDraws = 300'000;
  Random random(1);
  for (const uint64_t bound : {uint64_t{3}, uint64_t{3} << 26, uint64_t{3} << 62}) {
    std::array<int, 3> by_remainder{};
    for (int i = 0; i < kDraws; ++i) {
      const uint64_t drawn = random.below(bound);
      ASSERT_LT(drawn, bound);
      ++by_remainder[drawn % 3];
    }
    for (const int count : by_remainder) EXPECT_NEAR(count, kDraws / 3.0, 1200) << bound;
  }
}

}  // namespace
}  // namespace venn
