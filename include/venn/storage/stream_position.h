#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace venn {

// Where in a primary's stream a snapshot was taken.
struct StreamPosition {
  // As "id:offset:database".
  std::string encode() const;
  static std::optional<StreamPosition> decode(std::string_view text);
  // Forty hexadecimal digits.
  static bool is_id(std::string_view id) {
    return id.size() == kIdLength && id.find_first_not_of("0123456789abcdef") == std::string::npos;
  }

  static constexpr size_t kIdLength = 40;

  std::string id;
  int64_t offset = 0;
  size_t database = 0;
};

}  // namespace venn
