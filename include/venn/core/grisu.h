#pragma once

#include <array>
#include <string_view>

namespace venn {

// The decimal digits of a positive, finite number, by Grisu2 (Loitsch, 2010). They always read back
// as that number. For about one number in a thousand they are not the fewest or the nearest that
// do, which std::to_chars would give; but they are the ones that Redis prints.
class GrisuDigits {
 public:
  explicit GrisuDigits(double number);

  std::string_view digits() const { return {digits_.data(), size_}; }
  // The power of ten that the first one stands for.
  int power() const { return last_power_ + static_cast<int>(size_) - 1; }

 private:
  std::array<char, 20> digits_;
  size_t size_ = 0;
  int last_power_ = 0;
};

}  // namespace venn
