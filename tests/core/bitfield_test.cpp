#include "venn/core/bitfield.h"

#include <gtest/gtest.h>

#include "venn/core/bitmap.h"
#include "venn/core/random.h"

namespace venn::bitmap {
namespace {

TEST(BitField, WritesItsOwnBitsAndNoOthers) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const Field field{round % 2 == 0, 1 + static_cast<unsigned>(random.below(63)),
                      random.below(32)};
    const std::string before(12, static_cast<char>(random()));
    const uint64_t bits = random();
    std::string after = before;
    field.write(after.data(), static_cast<int64_t>(bits));
    for (size_t bit = 0; bit < 96; ++bit) {
      const size_t place = field.offset + field.width - 1 - bit;
      ASSERT_EQ(get(after, bit), place < field.width ? (bits >> place) % 2 == 1 : get(before, bit));
    }
    ASSERT_EQ(field.read(after), field.assigned(static_cast<int64_t>(bits), Overflow::kWrap));
  }
}

TEST(BitField, WrapsSaturatesOrFailsAtItsEnds) {
  const Field i64{true, 64};
  const Field u4{false, 4};
  EXPECT_EQ(i64.incremented(INT64_MAX, 1, Overflow::kWrap), INT64_MIN);
  EXPECT_EQ(i64.incremented(-2, INT64_MIN, Overflow::kSaturate), INT64_MIN);
  EXPECT_EQ(u4.incremented(1, -2, Overflow::kWrap), 15);
  EXPECT_EQ(u4.incremented(1, -2, Overflow::kSaturate), 0);
  EXPECT_EQ(u4.incremented(14, 1, Overflow::kFail), 15);
  EXPECT_EQ(u4.incremented(15, 1, Overflow::kFail), std::nullopt);
  EXPECT_EQ(u4.assigned(-1, Overflow::kSaturate), 15);
}

TEST(BitField, KnowsItsTypes) {
  for (const char* type : {"i1", "i64", "u63"}) EXPECT_TRUE(Field::of_type(type)) << type;
  for (const char* type : {"", "i", "i0", "u64", "I8", "i08"})
    EXPECT_FALSE(Field::of_type(type)) << type;
}

}  // namespace
}  // namespace venn::bitmap
