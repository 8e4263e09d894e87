#pragma once

#include <string_view>

namespace venn {

// Redis's patterns: `*`, `?`, `[a-z]`, `[^a]`, and `\` to escape.
// Takes time proportional to the product of the two lengths at worst, and no stack.
bool glob_matches(std::string_view pattern, std::string_view text);

}  // namespace venn
