#pragma once

#include <string>
#include <string_view>

#include "venn/core/text.h"
#include "venn/storage/byte_reader.h"
#include "venn/storage/rdb/format.h"

namespace venn::rdb {

// Reads lengths and strings in RDB's encodings. A view lasts until the next read.
class Decoder {
 public:
  explicit Decoder(ByteReader& bytes) : bytes_(bytes) {}

  ByteReader& bytes() { return bytes_; }
  uint64_t length() { return length_after(bytes_.take<uint8_t>()); }

  std::string_view string() {
    const auto prefix = bytes_.take<uint8_t>();
    return prefix < kLength14 ? bytes_.take(prefix) : string_after(prefix);
  }

  // A string that is stored as a number is passed on without being spelled.
  template <typename UseNumber, typename UseString>
  void number_or_string(UseNumber&& use_number, UseString&& use_string) {
    const auto prefix = bytes_.take<uint8_t>();
    if (is_number(prefix)) {
      use_number(number_after(prefix));
    } else {
      use_string(prefix < kLength14 ? bytes_.take(prefix) : string_after(prefix));
    }
  }

 private:
  static bool is_number(uint8_t prefix) { return prefix >= kInt8 && prefix <= kInt32; }
  int64_t number_after(uint8_t prefix) {
    if (prefix == kInt32) return bytes_.take<int32_t>();
    return prefix == kInt16 ? bytes_.take<int16_t>() : bytes_.take<int8_t>();
  }
  uint64_t length_after(uint8_t prefix);
  std::string_view string_after(uint8_t prefix);
  std::string_view spell(int64_t number);
  std::string_view decompress();
  uint64_t checked_size(uint64_t size) const;

  ByteReader& bytes_;
  Decimal number_{0};
  std::string expanded_;
};

}  // namespace venn::rdb
