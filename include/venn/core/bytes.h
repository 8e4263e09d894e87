#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace venn {

static_assert(std::endian::native == std::endian::little, "stored formats are read in place");

template <typename T>
T load(const void* unaligned) {
  T value;
  std::memcpy(static_cast<void*>(&value), unaligned, sizeof(T));
  return value;
}

template <typename T>
void store(void* unaligned, T value) {
  std::memcpy(unaligned, static_cast<const void*>(&value), sizeof(T));
}

// Most keys and members are 8 to 16 bytes long. Two overlapping words cover those for less than
// the cost of a library call.
inline bool fits_two_words(size_t size) { return size - 8 <= 8; }

inline bool same_bytes(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  if (!fits_two_words(size)) return left == right;
  const auto differ = [&](size_t at) {
    return load<uint64_t>(&left[at]) ^ load<uint64_t>(&right[at]);
  };
  return (differ(0) | differ(size - 8)) == 0;
}

// Returns the end of the copy.
inline char* copy_bytes(char* out, std::string_view text) {
  const size_t size = text.size();
  if (fits_two_words(size)) {
    store(out, load<uint64_t>(text.data()));
    store(out + size - 8, load<uint64_t>(&text[size - 8]));
  } else if (size != 0) {
    std::memcpy(out, text.data(), size);
  }
  return out + size;
}

// A counted string is a length byte and the text. Length 255 announces a 32-bit length.
inline constexpr size_t kLongCount = 255;

inline size_t counted_size(std::string_view text) {
  return text.size() + (text.size() < kLongCount ? 1 : 5);
}

inline char* write_counted(char* out, std::string_view text) {
  if (text.size() < kLongCount) {
    *out = static_cast<char>(text.size());
    return copy_bytes(out + 1, text);
  }
  *out = static_cast<char>(kLongCount);
  store(out + 1, static_cast<uint32_t>(text.size()));
  return copy_bytes(out + 5, text);
}

inline std::string_view read_counted(const char* at) {
  const size_t size = load<uint8_t>(at);
  if (size < kLongCount) [[likely]]
    return {at + 1, size};
  return {at + 5, load<uint32_t>(at + 1)};
}

inline const char* end_of(std::string_view text) { return text.data() + text.size(); }

}  // namespace venn
