#pragma once

#include <array>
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

// Most keys and members are short. Two overlapping loads of the widest size that fits cover one
// for much less than the cost of a library call.
inline constexpr size_t kShortText = 32;

// Whether the first and last `kWords` words are equal, which between them cover the texts.
template <typename Word, size_t kWords = 1>
[[gnu::always_inline]] inline bool same_ends(const char* left, const char* right, size_t size) {
  uint64_t difference = 0;
  for (size_t front = 0; front < kWords * sizeof(Word); front += sizeof(Word)) {
    const size_t back = size - sizeof(Word) - front;
    difference |= uint64_t{load<Word>(left + front)} ^ load<Word>(right + front);
    difference |= uint64_t{load<Word>(left + back)} ^ load<Word>(right + back);
  }
  return difference == 0;
}

[[gnu::always_inline]] inline bool same_bytes(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  if (size > kShortText) return left == right;
  if (size > 16) return same_ends<uint64_t, 2>(left.data(), right.data(), size);
  if (size >= 8) return same_ends<uint64_t>(left.data(), right.data(), size);
  if (size >= 4) return same_ends<uint32_t>(left.data(), right.data(), size);
  if (size >= 2) return same_ends<uint16_t>(left.data(), right.data(), size);
  return size == 0 || left[0] == right[0];
}

template <size_t kWidth>
[[gnu::always_inline]] inline char* copy_ends(char* out, std::string_view text) {
  std::memcpy(out, text.data(), kWidth);
  std::memcpy(out + text.size() - kWidth, &text[text.size() - kWidth], kWidth);
  return out + text.size();
}

// Out of line, or GCC warns of this branch wherever the source is a short array.
[[gnu::noinline]] inline char* copy_long(char* out, std::string_view text) {
  return static_cast<char*>(std::memcpy(out, text.data(), text.size())) + text.size();
}

// Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_bytes(char* out, std::string_view text) {
  const size_t size = text.size();
  if (size > kShortText) return copy_long(out, text);
  if (size > 16) return copy_ends<16>(out, text);
  if (size >= 8) return copy_ends<8>(out, text);
  if (size >= 4) return copy_ends<4>(out, text);
  if (size >= 2) return copy_ends<2>(out, text);
  return size == 0 ? out : copy_ends<1>(out, text);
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
