#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace venn {

// Another server's reply, in RESP2.
struct Answer {
  enum class Type : uint8_t { kStatus, kError, kInteger, kBulk, kArray, kNull };

  // In an array of names and values. Empty if it has none of that name.
  std::string_view field(std::string_view name) const;

  Type type = Type::kNull;
  std::string text;
  std::vector<Answer> elements;
};

// Takes one off the front of `bytes`, if it is whole. Throws ProtocolError.
std::optional<Answer> take_answer(std::string_view& bytes);

}  // namespace venn
