#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace venn::bitmap {

enum class Overflow : uint8_t { kWrap, kSaturate, kFail };

// An integer of 1 to 64 bits, or to 63 without a sign, at any bit of a string, high bit first.
struct Field {
  // From a type such as "i16" or "u8".
  static std::optional<Field> of_type(std::string_view type);

  size_t bytes_needed() const { return (offset + width + 7) / 8; }
  // Bits past the end are clear.
  int64_t read(std::string_view bytes) const;
  void write(char* bytes, int64_t value) const;

  // What the field is to hold after each operation, or nothing if that fails.
  std::optional<int64_t> assigned(int64_t value, Overflow overflow) const;
  std::optional<int64_t> incremented(int64_t value, int64_t amount, Overflow overflow) const;

  bool is_signed;
  unsigned width;
  size_t offset = 0;
};

}  // namespace venn::bitmap
