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

template <typename Use>
[[gnu::always_inline]] inline auto with_widest_word(size_t size, Use&& use) {
  if (size >= 8) return size > 16 ? use(std::array<uint64_t, 2>()) : use(std::array<uint64_t, 1>());
  if (size >= 4) return use(std::array<uint32_t, 1>());
  return size >= 2 ? use(std::array<uint16_t, 1>()) : use(std::array<uint8_t, 1>());
}

[[gnu::always_inline]] inline bool same_bytes(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  if (size == 0 || size > kShortText) return left == right;
  return with_widest_word(size, [&]<typename Word, size_t kCount>(std::array<Word, kCount>) {
    uint64_t difference = 0;
    for (size_t front = 0; front < kCount * sizeof(Word); front += sizeof(Word)) {
      const size_t back = size - sizeof(Word) - front;
      difference |= uint64_t{load<Word>(&left[front])} ^ load<Word>(&right[front]);
      difference |= uint64_t{load<Word>(&left[back])} ^ load<Word>(&right[back]);
    }
    return difference == 0;
  });
}

// Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_bytes(char* out, std::string_view text) {
  const size_t size = text.size();
  if (size == 0) return out;
  if (size > kShortText) return static_cast<char*>(std::memcpy(out, text.data(), size)) + size;
  return with_widest_word(size, [&](auto words) {
    std::memcpy(out, text.data(), sizeof(words));
    std::memcpy(out + size - sizeof(words), &text[size - sizeof(words)], sizeof(words));
    return out + size;
  });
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
