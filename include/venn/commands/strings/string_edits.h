#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "venn/engine/execution/call.h"

namespace venn {

// What a primary or the log has already accepted is not held to this server's limit.
void check_string_size(const Call& call, uint64_t size);

inline constexpr std::string_view kBadBitOffset =
    "ERR bit offset is not an integer or out of range";

// `text` counts in units of that many bits.
size_t to_bit_offset(const Call& call, std::string_view text, unsigned unit = 1);

// Pads with zeros up to `size`. True if the value grew.
inline bool extend_string(const Call& call, Value::Ptr& value, size_t size) {
  const size_t before = value->payload().size();
  if (size <= before) return false;
  call.check_room_for(size);
  Value::resize(value, size);
  std::memset(value->data() + before, 0, size - before);
  return true;
}

// Positions from `first` to `last` inclusive.
struct IndexRange {
  // Negative indexes count from the end.
  static IndexRange within(int64_t size, int64_t first, int64_t last) {
    const auto resolve = [&](int64_t index) {
      return std::max<int64_t>(0, index < 0 ? index + size : index);
    };
    return {resolve(first), std::min(resolve(last), size - 1)};
  }
  bool empty() const { return first > last; }

  int64_t first;
  int64_t last;
};

}  // namespace venn
