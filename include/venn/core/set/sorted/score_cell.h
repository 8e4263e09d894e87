#pragma once

#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "venn/core/bytes.h"

namespace venn {

// A score in a listpack: no bytes for zero, a signed integer of 1, 2 or 4, or else a double. As in
// Redis, a negative zero loses its sign.
class ScoreCell {
 public:
  explicit ScoreCell(double score) {
    if (std::abs(score) > INT32_MAX || score != std::trunc(score)) {
      store(bytes_.data(), score);
      return;
    }
    const auto whole = static_cast<int32_t>(score);
    store(bytes_.data(), whole);
    size_ = std::in_range<int16_t>(whole) ? 2 : 4;
    if (std::in_range<int8_t>(whole)) size_ = whole == 0 ? 0 : 1;
  }

  std::string_view bytes() const { return {bytes_.data(), size_}; }

  static double read(std::string_view cell) {
    if (cell.size() == sizeof(double)) return load<double>(cell.data());
    if (cell.size() == 4) return load<int32_t>(cell.data());
    if (cell.size() == 2) return load<int16_t>(cell.data());
    return cell.empty() ? 0 : load<int8_t>(cell.data());
  }

 private:
  std::array<char, sizeof(double)> bytes_{};
  size_t size_ = sizeof(double);
};

}  // namespace venn
