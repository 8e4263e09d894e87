#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// Floating-point numbers in the spellings that Redis gives them.
namespace venn {

// Digits that read back as the same number, with an exponent only if it saves much.
class DoubleText {
 public:
  explicit DoubleText(double number);

  std::string_view text() const { return {chars_.data(), size_}; }

 private:
  std::array<char, 40> chars_;
  size_t size_;
};

inline std::string format_double(double number) { return std::string(DoubleText(number).text()); }

// A score: what strtod takes, but for spaces, NaN and numbers out of range.
std::optional<double> parse_double(std::string_view text);
// An end of a range of scores: all that strtod takes, and the empty text, but for NaN.
std::optional<double> parse_double_leniently(std::string_view text);

// The counters of INCRBYFLOAT. They are long doubles, so that 0.1 + 0.2 prints as 0.3.
// Parsing takes what strtold takes, but for spaces, NaN and numbers out of range.
std::optional<long double> parse_float_counter(std::string_view text);
// Up to 17 decimals, and never an exponent.
std::string format_float_counter(long double number);

}  // namespace venn
