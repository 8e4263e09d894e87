#pragma once

#include <charconv>
#include <string_view>

#include "venn/core/bytes.h"

namespace venn {

// Room for a type byte, any integer and two line ends.
inline constexpr size_t kMaxFraming = 25;

// These write at `out` and return the end of what they wrote.

inline char* write_line_end(char* out) {
  out[0] = '\r';
  out[1] = '\n';
  return out + 2;
}

template <typename Integer>
[[gnu::noinline]] char* write_long_number(char* out, Integer number) {
  return write_line_end(std::to_chars(out, out + 20, number).ptr);
}

template <typename Integer>
char* write_header(char* out, char type, Integer number) {
  *out++ = type;
  if (static_cast<uint64_t>(number) >= 100) return write_long_number(out, number);
  const auto small = static_cast<uint8_t>(number);
  *out = static_cast<char>('0' + (small / 10));
  out += small >= 10 ? 1 : 0;
  *out++ = static_cast<char>('0' + (small % 10));
  return write_line_end(out);
}

inline char* write_bulk(char* out, std::string_view text) {
  return write_line_end(copy_bytes(write_header(out, '$', text.size()), text));
}

}  // namespace venn
