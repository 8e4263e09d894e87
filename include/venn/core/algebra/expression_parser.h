#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/expression_scanner.h"

// In each text, kN is the Nth input, which may be a view of a value of any type.
namespace venn {

inline constexpr size_t kMaxExpressionNesting = 32;
// With its ranges written out.
inline constexpr size_t kMaxExpressionKeys = 1'000'000;

// Is told of a large allocation beforehand, in bytes, and may throw.
using RoomCheck = std::function<void(size_t)>;

// Parses text such as "(k1 & atleast(2, k2..k9) & k10 >= 25) - bits(k11)". Operators have no
// precedence: mixing two without parentheses is an error. So is a string that bits() does not read.
Expression parse_expression(std::string_view text, std::span<const SetView> inputs,
                            const RoomCheck& check_room = {});

// The inputs that a text such as "k2..k9", or "k2" alone, names.
std::span<const SetView> parse_range(std::string_view text, std::span<const SetView> inputs);

// The sorted set that a text such as "k2" names.
SortedSetView parse_scored_key(std::string_view text, std::span<const SetView> inputs);

}  // namespace venn
