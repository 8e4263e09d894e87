#include "venn/core/bitmap.h"

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "venn/core/random.h"

namespace venn::bitmap {
namespace {

// Long runs of one byte, with a few stray bits, reach the paths that go a word at a time.
std::string random_bits(size_t most_bytes, Random& random) {
  std::string bytes(1 + random.below(most_bytes), random.below(2) == 0 ? '\0' : '\xff');
  for (size_t strays = random.below(size_t{1} << random.below(10)); strays > 0; --strays)
    flip(bytes.data(), random.below(bytes.size() * 8));
  return bytes;
}

TEST(Bitmap, NumbersBitsFromTheHighEndOfEachByte) {
  std::string bytes(2, '\0');
  flip(bytes.data(), 1);
  flip(bytes.data(), 15);
  EXPECT_EQ(bytes, "\x40\x01");
  EXPECT_TRUE(get(bytes, 15));
  EXPECT_FALSE(get(bytes, 16));
}

TEST(Bitmap, CountsAndFindsAsAWalkOfSingleBitsWould) {
  Random random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string bytes = random_bits(60, random);
    const size_t end = random.below((bytes.size() * 8) + 1);
    const size_t begin = random.below(end + 1);
    std::string bits;
    for (size_t bit = begin; bit < end; ++bit) bits += get(bytes, bit) ? '1' : '0';
    ASSERT_EQ(count(bytes, begin, end), std::ranges::count(bits, '1'));
    ASSERT_EQ(find(bytes, true, begin, end), begin + std::min(bits.find('1'), bits.size()));
    ASSERT_EQ(find(bytes, false, begin, end), begin + std::min(bits.find('0'), bits.size()));
  }
}

TEST(Bitmap, CombinesSourcesOfUnequalLengthBitByBit) {
  Random random(1);
  for (size_t round = 0; round < 64; ++round) {
    std::vector<std::string> sources(1 + random.below(4));
    for (std::string& source : sources) source = random_bits(1200, random);
    std::string result(std::ranges::max(sources, {}, &std::string::size).size(), '?');
    const size_t operation = round % 8;
    combine(static_cast<Operation>(operation),
            std::vector<std::string_view>(sources.begin(), sources.end()), result);

    for (size_t bit = 0; bit < result.size() * 8; ++bit) {
      const auto set = std::ranges::count_if(sources, [&](auto& each) { return get(each, bit); });
      const bool first = get(sources[0], bit);
      // In the order of the operations.
      const std::array expected = {
          set == std::ssize(sources), set > 0,           set % 2 == 1,     !first,
          first && set == 1,          !first && set > 0, first && set > 1, set == 1};
      ASSERT_EQ(get(result, bit), expected.at(operation)) << "operation " << operation;
    }
  }
}

}  // namespace
}  // namespace venn::bitmap
