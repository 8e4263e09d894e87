#include "venn/core/exact_sum.h"

#include <cmath>
#include <limits>
#include <vector>

#include <gtest/gtest.h>

#include "venn/core/random.h"

namespace venn::test {
namespace {

double exact_total(const std::vector<double>& numbers) {
  ExactSum sum;
  sum.add(numbers);
  return sum.total();
}

TEST(ExactSum, RoundsOnce) {
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(exact_total({}), 0);
  EXPECT_EQ(exact_total(std::vector(10, 0.1)), 1);
  EXPECT_EQ(exact_total({1e300, -1, -1e300}), -1);
  EXPECT_EQ(exact_total({0x1p53, 1}), 0x1p53);
  EXPECT_EQ(exact_total({0x1p53, 1, Limits::denorm_min()}), 0x1p53 + 2);
  EXPECT_EQ(exact_total({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(exact_total({Limits::max(), Limits::max()}), Limits::infinity());
  EXPECT_EQ(exact_total({1, -Limits::infinity()}), -Limits::infinity());
  EXPECT_TRUE(std::isnan(exact_total({Limits::infinity(), -Limits::infinity()})));
}

// The processor also rounds the sum of two numbers once.
TEST(ExactSum, AgreesWithOneAddition) {
  Random random(1);
  const auto draw = [&](int exponent) {
    return std::ldexp(static_cast<double>(static_cast<int64_t>(random())), exponent);
  };
  for (int exponent = -1200; exponent < 900; ++exponent) {
    const double first = draw(exponent);
    const double second = draw(exponent + static_cast<int>(random.below(60)));
    ASSERT_EQ(exact_total({first, second}), first + second) << first << " + " << second;
  }
}

}  // namespace
}  // namespace venn::test
