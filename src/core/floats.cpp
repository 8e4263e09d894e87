#include "venn/core/floats.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "venn/core/grisu.h"
#include "venn/core/text.h"

namespace venn {
namespace {

// Room for every digit of the largest long double.
constexpr size_t kMaxCounterText = size_t{5} * 1024;

// `digits` has no point, and its first one stands for that power of ten. Returns the end.
char* place_point(char* out, std::string_view digits, int power) {
  const int decimals = static_cast<int>(digits.size()) - 1 - power;
  if (decimals <= 0 && decimals > -8)
    return std::fill_n(std::ranges::copy(digits, out).out, -decimals, '0');
  const bool is_plain = decimals > 0 && (decimals < 7 || std::abs(power) < 4);
  const size_t whole = is_plain ? static_cast<size_t>(std::max(power + 1, 0)) : 1;
  out = std::ranges::copy(whole == 0 ? "0" : digits.substr(0, whole), out).out;
  if (whole < digits.size()) *out++ = '.';
  if (whole == 0) out = std::fill_n(out, -power - 1, '0');
  out = std::ranges::copy(digits.substr(whole), out).out;
  if (is_plain) return out;
  *out++ = 'e';
  *out++ = power < 0 ? '-' : '+';
  return std::to_chars(out, out + 3, std::abs(power)).ptr;
}

char* write_magnitude(char* out, double magnitude) {
  if (std::isinf(magnitude)) return std::copy_n("inf", 3, out);
  if (magnitude <= 0x1p62 && magnitude == std::trunc(magnitude))
    return std::to_chars(out, out + 20, static_cast<int64_t>(magnitude)).ptr;
  const GrisuDigits decimal(magnitude);
  return place_point(out, decimal.digits(), decimal.power());
}

// Sets errno as strtod does.
std::optional<double> parse_whole_text(std::string_view text) {
  errno = 0;
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) {
    // It lacks a plus sign and hexadecimal, and gives no number that is out of range.
    const std::string terminated(text);
    char* end = nullptr;
    number = std::strtod(terminated.c_str(), &end);
    if (end != terminated.data() + text.size()) return {};
  }
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

}  // namespace

DoubleText::DoubleText(double number) {
  char* end = chars_.data();
  if (std::isnan(number)) {
    end = std::copy_n("nan", 3, end);
  } else {
    if (std::signbit(number)) *end++ = '-';
    end = write_magnitude(end, std::abs(number));
  }
  size_ = static_cast<size_t>(end - chars_.data());
}

std::optional<double> parse_double(std::string_view text) {
  if (text.empty() || is_space(text[0])) return {};
  const std::optional<double> number = parse_whole_text(text);
  const bool out_of_range = number && errno == ERANGE && (std::isinf(*number) || *number == 0);
  return out_of_range ? std::nullopt : number;
}

std::optional<double> parse_double_leniently(std::string_view text) {
  return parse_whole_text(text);
}

std::optional<long double> parse_float_counter(std::string_view text) {
  if (text.empty() || text.size() >= kMaxCounterText || is_space(text[0])) return {};
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const long double number = std::strtold(terminated.c_str(), &end);
  const bool out_of_range = errno == ERANGE && (std::isinf(number) || number == 0);
  if (end != terminated.data() + text.size() || out_of_range || std::isnan(number)) return {};
  return number;
}

std::string format_float_counter(long double number) {
  std::array<char, kMaxCounterText> buffer;
  const int size = std::snprintf(buffer.data(), buffer.size(), "%.17Lf", number);
  std::string_view text(buffer.data(), static_cast<size_t>(size));
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

}  // namespace venn
