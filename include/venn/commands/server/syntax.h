#pragma once

#include <string_view>
#include <vector>

namespace venn {

// One argument of a command, as COMMAND DOCS describes it.
struct SyntaxNode {
  enum class Kind : uint8_t { kValue, kToken, kOneOf, kBlock };

  Kind kind = Kind::kValue;
  std::string_view name;
  std::string_view token;
  bool is_optional = false;
  bool is_repeated = false;
  bool repeats_token = false;
  std::vector<SyntaxNode> children;

  // Redis's name for its type, such as "key" or "pure-token".
  std::string_view type() const;
};

// Reads the syntax column of a command's row.
std::vector<SyntaxNode> parse_syntax(std::string_view text);

}  // namespace venn
