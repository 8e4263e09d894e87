#include "venn/core/slots.h"

#include <algorithm>
#include <array>
#include <utility>

#include "venn/core/text.h"

namespace venn {
namespace {

// CRC-16/XMODEM. Table n holds the remainder of a byte that n zeros follow, so that the lookups
// for four bytes need not wait for each other.
constexpr auto kCrc16 = [] {
  constexpr unsigned kPolynomial = 0x1021;
  std::array<std::array<uint16_t, 256>, 4> tables{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    unsigned remainder = byte << 8;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        remainder = (remainder << 1) ^ ((remainder & 0x8000) != 0 ? kPolynomial : 0);
      table[byte] = static_cast<uint16_t>(remainder);
    }
  }
  return tables;
}();

unsigned crc16(std::string_view text) {
  const auto byte = [&](size_t at) -> unsigned { return static_cast<uint8_t>(text[at]); };
  unsigned crc = 0;
  for (; text.size() >= 4; text.remove_prefix(4)) {
    crc = kCrc16[3][byte(0) ^ (crc >> 8)] ^ kCrc16[2][byte(1) ^ (crc & 0xFF)] ^ kCrc16[1][byte(2)] ^
          kCrc16[0][byte(3)];
  }
  for (; !text.empty(); text.remove_prefix(1))
    crc = ((crc & 0xFF) << 8) ^ kCrc16[0][byte(0) ^ (crc >> 8)];
  return crc;
}

bool is_name(std::string_view text, size_t longest, std::string_view punctuation) {
  const auto fits = [&](char c) {
    const bool is_letter = to_lower(c) >= 'a' && to_lower(c) <= 'z';
    return is_letter || is_digit(c) || punctuation.find(c) != std::string_view::npos;
  };
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, fits);
}

}  // namespace

std::string_view hash_tag(std::string_view key) {
  const size_t open = key.find('{');
  if (open == std::string_view::npos) return key;
  const size_t close = key.find('}', open);
  if (close == std::string_view::npos || close == open + 1) return key;
  return key.substr(open + 1, close - open - 1);
}

HashSlot slot_of(std::string_view key) {
  return static_cast<HashSlot>(crc16(hash_tag(key)) % kHashSlots);
}

std::optional<HashSlot> parse_slot(std::string_view text) {
  const int64_t number = parse_integer(text).value_or(-1);
  if (number < 0 || std::cmp_greater_equal(number, kHashSlots)) return {};
  return static_cast<HashSlot>(number);
}

std::string to_string(SlotRange range) {
  const std::string first = std::to_string(range.first);
  return range.first == range.last ? first : first + '-' + std::to_string(range.last);
}

bool is_shard_name(std::string_view text) { return is_name(text, 128, ".-_"); }
bool is_host(std::string_view text) { return is_name(text, 255, ".-_:%"); }

}  // namespace venn
