#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace venn {

// Adds doubles without error and rounds once, so the total does not depend on their order. It is a
// fixed-point number that spans the whole range of a double.
class ExactSum {
 public:
  // None may be NaN, and there may be up to a billion in one call.
  void add(std::span<const double> numbers);
  // NaN if both infinities were added.
  double total() const;

 private:
  static constexpr unsigned kDigitBits = 32;
  // The lowest first. Each has room above its own bits, so that carrying can wait.
  using Digits = std::array<int64_t, 68>;

  static void carry(Digits& digits);

  Digits digits_{};
  double infinities_ = 0;
};

}  // namespace venn
