#pragma once

#include <cstdint>

namespace venn {

// Each operator is its own truth table. Bit 1 is for a member of the left set alone, bit 2 for one
// of the right set alone, and bit 3 for a member of both.
enum class Operator : uint8_t {
  kIntersection = 0b1000,
  kUnion = 0b1110,
  kDifference = 0b0010,
  kSymmetricDifference = 0b0110,
};

inline bool keeps(Operator op, bool in_left, bool in_right) {
  const unsigned bit = static_cast<unsigned>(in_left) + (2 * static_cast<unsigned>(in_right));
  return ((static_cast<unsigned>(op) >> bit) & 1U) != 0;
}
inline bool keeps_left_only(Operator op) { return keeps(op, true, false); }
inline bool keeps_shared(Operator op) { return keeps(op, true, true); }
inline bool keeps_right_only(Operator op) { return keeps(op, false, true); }

}  // namespace venn
