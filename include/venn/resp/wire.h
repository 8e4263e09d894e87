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
char* write_header(char* out, char type, Integer number) {
  *out++ = type;
  if (const auto small = static_cast<uint64_t>(number); small < 100) [[likely]] {
    *out = static_cast<char>('0' + (small / 10));
    out += small >= 10 ? 1 : 0;
    *out++ = static_cast<char>('0' + (small % 10));
    return write_line_end(out);
  }
  return write_line_end(std::to_chars(out, out + 20, number).ptr);
}

inline char* write_bulk(char* out, std::string_view text) {
  return write_line_end(copy_bytes(write_header(out, '$', text.size()), text));
}

}  // namespace venn
