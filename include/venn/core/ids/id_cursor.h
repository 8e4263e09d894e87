#pragma once

#include <bit>
#include <cstdint>

#include "venn/core/ids/id.h"

namespace venn {

// A scan over ids pauses at a position between two of them. Clients keep cursors in signed 64-bit
// integers and even in doubles, so a position is written like a float, as a short mantissa and a
// shift. That stays below 2^53 unless ids beyond 2^45 lie close together, and always below 2^63.
class IdCursor {
 public:
  // The roundest position that is above `before` and not above `after`.
  static uint64_t position_between(uint64_t before, uint64_t after) {
    return after & ~(std::bit_floor(before ^ after) - 1);
  }

  static bool can_encode(uint64_t position) { return decode(encode(position)) == position; }

  // Fits 62 bits.
  static uint64_t encode(uint64_t position) {
    const int64_t number = from_id(position);
    const int shift = number == 0 ? 0 : std::countr_zero(static_cast<uint64_t>(number));
    const int64_t mantissa = number >> shift;
    const auto zigzag =
        (static_cast<uint64_t>(mantissa) << 1) ^ static_cast<uint64_t>(mantissa >> 63);
    return ((zigzag << 6) | static_cast<uint64_t>(shift)) & (UINT64_MAX >> 2);
  }

  static uint64_t decode(uint64_t code) {
    const uint64_t zigzag = code >> 6;
    return to_id(static_cast<int64_t>(((zigzag >> 1) ^ -(zigzag & 1)) << (code & 63)));
  }
};

}  // namespace venn
