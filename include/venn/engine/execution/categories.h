#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "venn/core/text.h"

namespace venn {

// Redis's ACL categories, in its order. Some have no command here.
inline constexpr auto kCategoryNames = std::to_array<std::string_view>(
    {"keyspace",  "read",       "write",       "set",      "sortedset",   "list",
     "hash",      "string",     "array",       "bitmap",   "hyperloglog", "geo",
     "stream",    "pubsub",     "admin",       "fast",     "slow",        "blocking",
     "dangerous", "connection", "transaction", "scripting"});

// A bit for each of those names.
using Categories = uint32_t;

// In any letter case, without the @. Zero if there is none.
inline Categories category_named(std::string_view name) {
  const auto* const found = std::ranges::find_if(
      kCategoryNames, [&](std::string_view each) { return is_word(name, each); });
  return found == kCategoryNames.end() ? 0 : Categories{1} << (found - kCategoryNames.begin());
}

}  // namespace venn
