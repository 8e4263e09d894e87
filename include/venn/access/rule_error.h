#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

#include "venn/core/text.h"

namespace venn::access {

// Why one rule cannot be applied, in Redis's words. It never quotes the rule.
class RuleError : public std::runtime_error {
 public:
  explicit RuleError(const char* cause = "Syntax error") : std::runtime_error(cause) {}
};

// Whether it could stand as one word in an ACL file, as names and patterns must.
inline bool is_one_word(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return is_space(c) || c == '\0'; });
}

}  // namespace venn::access
