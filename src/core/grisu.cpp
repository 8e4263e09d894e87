#include "venn/core/grisu.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numbers>
#include <string>

#include "venn/core/random.h"

namespace venn {
namespace {

// The significand times two to the exponent.
struct WideFloat {
  WideFloat normalised() const {
    const int shift = std::countl_zero(significand);
    return {significand << shift, exponent - shift};
  }
  // The significand of the product, rounded. Its exponent is 64 more than the sum of theirs.
  uint64_t times(WideFloat other) const {
    return static_cast<uint64_t>(
        ((Uint128{significand} * other.significand) + (Uint128{1} << 63)) >> 64);
  }

  uint64_t significand;
  int exponent;
};

constexpr int kLeastScale = -348;
constexpr int kScaleStep = 8;

// Every eighth power of ten, correctly rounded: a long double has at least 64 bits.
WideFloat scale_at(int index) {
  static const auto scales = [] {
    std::array<WideFloat, 87> all{};
    int power = kLeastScale;
    for (WideFloat& scale : all) {
      const long double exact = std::strtold(("1e" + std::to_string(power)).c_str(), nullptr);
      const long double fraction = std::frexp(exact, &scale.exponent);
      scale = {static_cast<uint64_t>(std::round(std::ldexp(fraction, 64))), scale.exponent - 64};
      power += kScaleStep;
    }
    return all;
  }();
  return scales[static_cast<size_t>(index)];
}

// Of a scale that leaves a product with 32 to 60 bits after its point.
int scale_index_for(int exponent) {
  const auto estimate =
      static_cast<int>(-(exponent + 87) * (std::numbers::ln2 / std::numbers::ln10));
  int index = (estimate - kLeastScale) / kScaleStep;
  while (exponent + scale_at(index).exponent + 64 < -60) ++index;
  while (exponent + scale_at(index).exponent + 64 > -32) --index;
  return index;
}

}  // namespace

// It takes digits of the upper end of the interval that reads back as the number, until what is
// left of that is within the interval's width. Then it lowers the last digit toward the number.
GrisuDigits::GrisuDigits(double number) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(number);
  const auto biased = static_cast<int>(bits >> 52);
  const WideFloat exact{(bits % kHiddenBit) + (biased == 0 ? 0 : kHiddenBit),
                        std::max(biased, 1) - 1075};
  const WideFloat upper = WideFloat{(2 * exact.significand) + 1, exact.exponent - 1}.normalised();
  const uint64_t half_gap = uint64_t{1} << (exact.exponent - 1 - upper.exponent);
  const uint64_t middle = upper.significand - half_gap;
  const uint64_t lower = middle - (exact.significand == kHiddenBit ? half_gap / 2 : half_gap);

  const int index = scale_index_for(upper.exponent);
  const WideFloat scale = scale_at(index);
  const int point = -(upper.exponent + scale.exponent + 64);
  // Each end is drawn in by the error of its product.
  uint64_t rest = scale.times(upper) - 1;
  uint64_t width = rest - (scale.times({lower, 0}) + 1);
  uint64_t excess = rest - scale.times({middle, 0});

  uint64_t divisor = 1;
  last_power_ = -(kLeastScale + (index * kScaleStep));
  for (; divisor * 10 <= rest >> point; divisor *= 10) ++last_power_;
  uint64_t unit = divisor << point;
  for (bool is_whole = true;; --last_power_) {
    const uint64_t digit = divisor == 1 ? rest >> point : (rest >> point) / divisor;
    digits_[size_++] = static_cast<char>('0' + digit);
    rest -= digit * unit;
    if (is_whole ? rest <= width : rest < width) break;
    is_whole = divisor > 1;
    if (is_whole) {
      divisor /= 10;
      unit /= 10;
    } else {
      rest *= 10;
      width *= 10;
      excess *= 10;
    }
  }
  for (; rest < excess && width - rest >= unit &&
         (rest + unit < excess || excess - rest > rest + unit - excess);
       rest += unit)
    --digits_[size_ - 1];
}

}  // namespace venn
