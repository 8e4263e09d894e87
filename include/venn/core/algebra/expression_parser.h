#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "venn/core/algebra/expression.h"

namespace venn {

inline constexpr size_t kMaxExpressionLength = 4096;
inline constexpr size_t kMaxExpressionNesting = 32;
// With its ranges written out.
inline constexpr size_t kMaxExpressionKeys = 16384;

// It names the position, from 1.
class ExpressionError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Parses text such as "(k1 & atleast(2, k2..k9)) - k10", where kN is the Nth input. Operators have
// no precedence: mixing two without parentheses is an error.
Expression parse_expression(std::string_view text, std::span<const SetView> inputs);

// The inputs that a text such as "k2..k9", or "k2" alone, names.
std::span<const SetView> parse_range(std::string_view text, std::span<const SetView> inputs);

}  // namespace venn
