#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "venn/core/algebra/expression.h"

namespace venn {

inline constexpr size_t kMaxExpressionLength = 4096;
inline constexpr size_t kMaxExpressionNesting = 32;

class ExpressionError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Parses text such as "(k1 & k2) - k3", where kN is the Nth input. Operators have no precedence:
// mixing two without parentheses is an error. An ExpressionError names the position, from 1.
Expression parse_expression(std::string_view text, std::span<const SetView> inputs);

}  // namespace venn
