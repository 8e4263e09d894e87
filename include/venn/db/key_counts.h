#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// How many of a database's keys have each encoding, and each order of size.
class KeyCounts {
 public:
  // All that is counted of a value.
  struct Shape {
    explicit Shape(const Value& value)
        : encoding(value.encoding()),
          size_bits(static_cast<uint8_t>(
              std::bit_width(value.is_set() ? SetView(&value).size() : value.payload().size()))) {}

    bool operator==(const Shape&) const = default;

    Encoding encoding;
    uint8_t size_bits;  // of its number of members, or of bytes
  };

  size_t with(Encoding encoding) const { return by_encoding_[static_cast<size_t>(encoding)]; }
  // These two are indexed by `size_bits`.
  std::span<const size_t> strings_by_size() const { return strings_; }
  std::span<const size_t> sets_by_size() const { return sets_; }

  void add(Shape shape) {
    ++of_encoding(shape);
    ++of_size(shape);
  }
  void remove(Shape shape) {
    --of_encoding(shape);
    --of_size(shape);
  }
  void replace(Shape before, Shape after) {
    if (before == after) [[likely]]
      return;
    remove(before);
    add(after);
  }

 private:
  size_t& of_encoding(Shape shape) { return by_encoding_[static_cast<size_t>(shape.encoding)]; }
  // They grow on demand, since there may be a million empty databases.
  size_t& of_size(Shape shape) {
    std::vector<size_t>& counts = shape.encoding == Encoding::kString ? strings_ : sets_;
    if (shape.size_bits >= counts.size()) counts.resize(shape.size_bits + 1U);
    return counts[shape.size_bits];
  }

  std::array<size_t, 4> by_encoding_{};
  std::vector<size_t> strings_;
  std::vector<size_t> sets_;
};

}  // namespace venn
