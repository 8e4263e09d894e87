#pragma once

#include <span>
#include <string_view>

#include "venn/db/database.h"

namespace venn {

// What a command is about to look up: a key, and perhaps a member of the set there.
struct Lookup {
  std::string_view key;
  const std::string_view* member;
  bool may_insert = false;
};

inline constexpr size_t kMaxPrefetched = 32;

// Brings what these lookups will read into cache. Each is a chain of dependent misses; taking them
// a link at a time, side by side, makes the whole batch wait about as long as one lookup would.
void prefetch_lookups(const Database& database, std::span<const Lookup> lookups);

}  // namespace venn
