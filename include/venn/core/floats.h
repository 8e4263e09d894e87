#pragma once

#include <optional>
#include <string>
#include <string_view>

// Floating-point numbers in the spellings that Redis gives them.
namespace venn {

// The fewest digits that read back as the same number, with an exponent only if it saves much.
std::string format_double(double number);

// The counters of INCRBYFLOAT. They are long doubles, so that 0.1 + 0.2 prints as 0.3.
// Parsing takes what strtold takes, but for spaces, NaN and numbers out of range.
std::optional<long double> parse_float_counter(std::string_view text);
// Up to 17 decimals, and never an exponent.
std::string format_float_counter(long double number);

}  // namespace venn
