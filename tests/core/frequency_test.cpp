#include "venn/core/frequency.h"

#include <gtest/gtest.h>

namespace venn {
namespace {

uint32_t count_after_uses(int uses, int64_t log_factor) {
  Random random(1);
  Frequency frequency(Frequency::kInitial, 0);
  for (int i = 0; i < uses; ++i) frequency = frequency.used(0, 1, log_factor, random);
  return frequency.count(0, 1);
}

TEST(Frequency, RisesEverMoreSlowlyAndStopsAtTheTop) {
  EXPECT_EQ(count_after_uses(100, 0), 105);
  EXPECT_EQ(count_after_uses(1000, 0), 255);
  // Reaching 5 + n takes about 5n² uses.
  EXPECT_NEAR(count_after_uses(1000, 10), 19, 5);
  EXPECT_NEAR(count_after_uses(100'000, 10), 146, 20);
}

TEST(Frequency, DecaysAcrossTheWrapOfItsClock) {
  const Frequency frequency(20, 65'530);
  EXPECT_EQ(frequency.count(65'540, 1), 10);
  EXPECT_EQ(frequency.count(65'540, 4), 18);
  EXPECT_EQ(frequency.count(65'540, 0), 20);
  EXPECT_EQ(frequency.count(66'000, 1), 0);
}

}  // namespace
}  // namespace venn
