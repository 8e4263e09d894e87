#pragma once

#include <bit>
#include <cstdint>
#include <optional>

// Eight hexadecimal digits at a time, in a word whose lowest byte or nibble comes first.
namespace venn::hex {

// Each is how far its letters lie past the character after '9'.
enum class Case : uint8_t { kLower = 'a' - '9' - 1, kUpper = 'A' - '9' - 1 };

inline constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;
inline constexpr uint64_t kZeros = '0' * kEachByte;

// From a value in each byte.
inline uint64_t to_characters(uint64_t values, Case letters) {
  const uint64_t are_letters = ((values + (6 * kEachByte)) >> 4) & kEachByte;
  return values + kZeros + (are_letters * static_cast<uint64_t>(letters));
}

using Bytes = int8_t __attribute__((vector_size(16)));
using Words = uint64_t __attribute__((vector_size(16)));

// Sixteen digits, as two words.
inline Words spell(uint64_t nibbles, Case letters) {
  const Words packed = {nibbles, 0};
  const Bytes values =
      __builtin_shufflevector(std::bit_cast<Bytes>(packed), std::bit_cast<Bytes>(packed >> 4), 0,
                              16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23) &
      15;
  return std::bit_cast<Words>(values + '0' + ((values > 9) & static_cast<int8_t>(letters)));
}

// Nothing unless `spell` would give the same characters back.
[[gnu::always_inline]] inline std::optional<uint32_t> parse(uint64_t characters, Case letters) {
  const uint64_t are_letters = (characters >> 6) & kEachByte;
  uint64_t values = ((characters & (15 * kEachByte)) + (9 * are_letters)) & (15 * kEachByte);
  if (to_characters(values, letters) != characters) return {};
  values = (values | (values >> 4)) & 0x00ff'00ff'00ff'00ff;
  values = (values | (values >> 8)) & 0x0000'ffff'0000'ffff;
  return static_cast<uint32_t>(values | (values >> 16));
}

}  // namespace venn::hex
