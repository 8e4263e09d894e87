#include "venn/core/floats.h"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "venn/core/text.h"

namespace venn {
namespace {

// Room for every digit of the largest long double.
constexpr size_t kMaxCounterText = size_t{5} * 1024;

// `digits` has no point, and its first one stands for that power of ten.
std::string place_point(std::string digits, int power) {
  const int count = static_cast<int>(digits.size());
  const int decimals = count - 1 - power;
  if (decimals <= 0 && decimals > -8) return digits.append(static_cast<size_t>(-decimals), '0');
  if (decimals > 0 && (decimals < 7 || std::abs(power) < 4)) {
    if (power >= 0) return digits.insert(static_cast<size_t>(power) + 1, ".");
    return "0." + std::string(static_cast<size_t>(-power - 1), '0') + digits;
  }
  if (count > 1) digits.insert(1, ".");
  return digits + (power < 0 ? "e-" : "e+") + std::to_string(std::abs(power));
}

}  // namespace

std::string format_double(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  if (std::abs(number) <= 0x1p62 && number == std::trunc(number))
    return std::string(Decimal(static_cast<int64_t>(number)).text());

  std::array<char, 32> buffer{};
  const auto written =
      std::to_chars(buffer.begin(), buffer.end(), std::abs(number), std::chars_format::scientific);
  const std::string scientific(buffer.data(), written.ptr);
  const size_t exponent = scientific.find('e');
  std::string digits = scientific.substr(0, exponent);
  std::erase(digits, '.');
  return (number < 0 ? "-" : "") + place_point(digits, std::stoi(scientific.substr(exponent + 1)));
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
