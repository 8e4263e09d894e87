#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "venn/core/set/value_types.h"

namespace venn {

// How many of a database's keys have each encoding, and each order of size.
class KeyCounts {
 public:
  // All that is counted of a value.
  struct Shape {
    explicit Shape(const Value& value)
        : type(value.type()),
          encoding(value.encoding()),
          size_bits(static_cast<uint8_t>(std::bit_width(size_of(value)))),
          has_deadlines(value.has_member_deadlines()) {}

    bool operator==(const Shape&) const = default;

    ValueType type;
    Encoding encoding;
    uint8_t size_bits;   // of its number of members, or of bytes
    bool has_deadlines;  // on some member
  };

  size_t with(ValueType type, Encoding encoding) const {
    return types_.at(static_cast<size_t>(type)).by_encoding.at(static_cast<size_t>(encoding));
  }
  size_t with_deadlines(ValueType type) const {
    return types_.at(static_cast<size_t>(type)).with_deadlines;
  }
  // Indexed by `size_bits`.
  std::span<const size_t> by_size(ValueType type) const {
    return types_.at(static_cast<size_t>(type)).by_size;
  }

  void add(Shape shape) {
    ++of_encoding(shape);
    ++of_size(shape);
    of_type(shape).with_deadlines += shape.has_deadlines ? 1U : 0U;
  }
  void remove(Shape shape) {
    --of_encoding(shape);
    --of_size(shape);
    of_type(shape).with_deadlines -= shape.has_deadlines ? 1U : 0U;
  }
  void replace(Shape before, Shape after) {
    if (before == after) [[likely]]
      return;
    remove(before);
    add(after);
  }

 private:
  struct OfType {
    std::array<size_t, 4> by_encoding{};
    size_t with_deadlines = 0;
    std::vector<size_t> by_size;  // which grows on demand: there may be a million empty databases
  };

  OfType& of_type(Shape shape) { return types_[static_cast<size_t>(shape.type)]; }
  size_t& of_encoding(Shape shape) {
    return of_type(shape).by_encoding[static_cast<size_t>(shape.encoding)];
  }
  size_t& of_size(Shape shape) {
    std::vector<size_t>& counts = of_type(shape).by_size;
    if (shape.size_bits >= counts.size()) counts.resize(shape.size_bits + 1U);
    return counts[shape.size_bits];
  }

  std::array<OfType, kValueTypes.size()> types_;
};

}  // namespace venn
