#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "venn/core/ids/id_reader.h"
#include "venn/core/set/value.h"

namespace venn {

// Ascending integers of one width. The payload is a byte that holds the width (2, 4 or 8), then
// the values. An empty payload is an empty set.
class Intset {
 public:
  explicit Intset(const Value& value) : bytes_(value.payload()) {}

  static Value::Ptr make(std::string_view label, std::span<const int64_t> ascending);
  // The ids must be above all that the set has.
  static void append(Value::Ptr& value, const IdBlock& ids);
  static bool insert(Value::Ptr& value, int64_t number);
  static bool erase(Value::Ptr& value, int64_t number);

  size_t size() const {
    return bytes_.empty() ? 0 : (bytes_.size() - 1) >> std::countr_zero(width());
  }
  bool contains(int64_t number) const { return holds_at(lower_bound(number), number); }

  PackedNumbers numbers() const {
    return {bytes_.data() + (bytes_.empty() ? 0 : 1), size(), width()};
  }

  int64_t operator[](size_t index) const {
    const char* at = &bytes_[1 + (index * width())];
    if (width() == 2) return load<int16_t>(at);
    return width() == 4 ? load<int32_t>(at) : load<int64_t>(at);
  }

 private:
  static void widen(Value::Ptr& value, size_t width);

  size_t width() const { return bytes_.empty() ? 0 : load<uint8_t>(bytes_.data()); }
  size_t lower_bound(int64_t number) const;
  bool holds_at(size_t index, int64_t number) const {
    return index < size() && (*this)[index] == number;
  }

  std::string_view bytes_;
};

}  // namespace venn
