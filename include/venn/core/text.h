#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace venn {

using Texts = std::span<const std::string_view>;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

// Accepts only the canonical spelling, so that the number prints back as the same text:
// "+1", "01", "-0" and " 1" are not integers.
[[gnu::always_inline]] inline std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.empty() || text[0] > '9') return {};
  const bool negative = text[0] == '-';
  const std::string_view digits = text.substr(negative ? 1 : 0);
  if (digits.empty() || digits.size() > 19 || (digits[0] == '0' && text.size() > 1)) return {};
  uint64_t magnitude = 0;
  for (const char digit : digits) {
    if (!is_digit(digit)) return {};
    magnitude = (magnitude * 10) + static_cast<uint64_t>(digit - '0');
  }
  if (magnitude > uint64_t{INT64_MAX} + (negative ? 1 : 0)) return {};
  return static_cast<int64_t>(negative ? -magnitude : magnitude);
}

// An integer's text, without an allocation.
class Decimal {
 public:
  explicit Decimal(int64_t number)
      : size_(static_cast<size_t>(std::to_chars(digits_.begin(), digits_.end(), number).ptr -
                                  digits_.data())) {}

  std::string_view text() const { return {digits_.data(), size_}; }

 private:
  std::array<char, 20> digits_;
  size_t size_;
};

// Whether `text` is `lowercase` in any letter case.
inline bool is_word(std::string_view text, std::string_view lowercase) {
  if (text.size() != lowercase.size()) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (to_lower(text[i]) != lowercase[i]) return false;
  }
  return true;
}

// Takes the text before the next separator, and that too, off the front.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);

// In double quotes, with escapes for all but printable ASCII: safe in a log or a config file.
std::string quote(std::string_view text);

}  // namespace venn
