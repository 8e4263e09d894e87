#include "venn/core/floats.h"

#include <bit>
#include <cmath>
#include <limits>

#include <gtest/gtest.h>

#include "venn/core/random.h"

namespace venn {
namespace {

TEST(Floats, SpellsDoublesAsRedisDoes) {
  const std::initializer_list<std::pair<double, std::string_view>> spellings = {
      {-0.0, "-0"},
      {0.1, "0.1"},
      {1e17, "100000000000000000"},
      {0x1p63, "9223372036854776000"},
      {1e20, "1e+20"},
      {-1.5e300, "-1.5e+300"},
      {1e-6, "0.000001"},
      {1e-7, "1e-7"},
      {1.234e-5, "1.234e-5"},
      {1234567.125, "1234567.125"}};
  for (const auto& [number, text] : spellings) EXPECT_EQ(format_double(number), text);
}

TEST(Floats, DoublesReadBackExactly) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto number = std::bit_cast<double>(random());
    if (std::isnormal(number)) {
      ASSERT_EQ(std::stod(format_double(number)), number);
    }
  }
}

TEST(Floats, CountersHaveNoExponentOrNeedlessZeros) {
  EXPECT_EQ(format_float_counter(0.1L + 0.2L), "0.3");
  EXPECT_EQ(format_float_counter(5e3L), "5000");
  EXPECT_EQ(format_float_counter(-1e-30L), "0");
  EXPECT_EQ(format_float_counter(std::numeric_limits<long double>::lowest()).size(), 4934);
}

TEST(Floats, CountersAreParsedWhole) {
  EXPECT_EQ(parse_float_counter("0x10"), 16);
  for (const char* text : {"", " 1", "1 ", "1x", "nan", "1e99999", "1e-99999"})
    EXPECT_FALSE(parse_float_counter(text)) << text;
}

}  // namespace
}  // namespace venn
