#include "venn/core/exact_sum.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace venn {

void ExactSum::add(std::span<const double> numbers) {
  constexpr uint64_t kLeadingOne = uint64_t{1} << 52;
  constexpr uint64_t kExponentOfInfinity = 0x7ff;
  for (const double number : numbers) {
    const auto bits = std::bit_cast<uint64_t>(number);
    const uint64_t exponent = (bits >> 52) & kExponentOfInfinity;
    if (exponent == kExponentOfInfinity) [[unlikely]] {
      infinities_ += number;
      continue;
    }
    const uint64_t mantissa = (bits & (kLeadingOne - 1)) | (exponent != 0 ? kLeadingOne : 0);
    const uint64_t place = std::max<uint64_t>(exponent, 1) - 1;
    const uint64_t shift = place % kDigitBits;
    const uint64_t upper = mantissa >> (kDigitBits - shift);
    const int64_t sign = std::signbit(number) ? -1 : 1;
    int64_t* const digit = &digits_[place / kDigitBits];
    digit[0] += sign * static_cast<uint32_t>(mantissa << shift);
    digit[1] += sign * static_cast<uint32_t>(upper);
    digit[2] += sign * static_cast<uint32_t>(upper >> kDigitBits);
  }
  carry(digits_);
}

// Leaves the sign in the last digit.
void ExactSum::carry(Digits& digits) {
  for (size_t i = 0; i + 1 < digits.size(); ++i) {
    digits[i + 1] += digits[i] >> kDigitBits;
    digits[i] &= UINT32_MAX;
  }
}

double ExactSum::total() const {
  constexpr int kLeastExponent = -1074;
  if (infinities_ != 0) return infinities_;
  Digits digits = digits_;
  const bool is_negative = digits.back() < 0;
  if (is_negative) {
    for (int64_t& digit : digits) digit = -digit;
    carry(digits);
  }
  size_t top = digits.size() - 1;
  while (top > 2 && digits[top] == 0) --top;
  const auto at = [&](size_t i) { return static_cast<uint64_t>(digits[i]); };

  // The leading 64 bits. The last stands for all that follow, which is enough to round by.
  const int spare = std::countl_zero(static_cast<uint32_t>(at(top)));
  const uint64_t third = at(top - 2) << spare;
  const bool has_more = static_cast<uint32_t>(third) != 0 ||
                        std::ranges::any_of(std::span(digits).first(top - 2),
                                            [](int64_t digit) { return digit != 0; });
  const uint64_t leading = (((at(top) << kDigitBits) | at(top - 1)) << spare) |
                           (third >> kDigitBits) | static_cast<uint64_t>(has_more);
  const int exponent = static_cast<int>((top - 1) * kDigitBits) - spare + kLeastExponent;
  return std::ldexp(static_cast<double>(leading), exponent) * (is_negative ? -1 : 1);
}

}  // namespace venn
