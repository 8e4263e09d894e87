#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "venn/core/text.h"

// Strings as arrays of bits, the high bit of each byte first. A range excludes its end.
namespace venn::bitmap {

// Bits past the end are clear.
inline bool get(std::string_view bytes, size_t bit) {
  return bit / 8 < bytes.size() &&
         (static_cast<uint8_t>(bytes[bit / 8]) & (0x80U >> (bit % 8))) != 0;
}

inline void flip(char* bytes, size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (0x80 >> (bit % 8)));
}

size_t count(std::string_view bytes, size_t begin, size_t end);
// Returns `end` if there is no such bit.
size_t find(std::string_view bytes, bool wanted, size_t begin, size_t end);

enum class Operation : uint8_t {
  kAnd,
  kOr,
  kXor,
  kNot,
  kFirstOnly,
  kOthersOnly,
  kFirstAndAnother,
  kExactlyOne
};

// Sources shorter than the result count as padded with zeros.
void combine(Operation operation, Texts sources, std::span<char> result);

}  // namespace venn::bitmap
