#pragma once

#include <algorithm>
#include <array>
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

inline constexpr size_t kMaxPrefetched = 64;

// Brings what these lookups will read into cache. Each is a chain of dependent misses; taking them
// a link at a time, side by side, makes the whole batch wait about as long as one lookup would.
void prefetch_lookups(const Database& database, std::span<const Lookup> lookups);

// Calls `visit` with each key, having brought a group of them into cache at a time.
template <typename Visit>
void for_each_key(const Database& database, Texts keys, Visit&& visit) {
  constexpr size_t kTooFew = 4;
  while (!keys.empty()) {
    const Texts group = keys.first(std::min(keys.size(), kMaxPrefetched));
    if (group.size() > kTooFew) {
      std::array<Lookup, kMaxPrefetched> lookups;
      for (size_t i = 0; i < group.size(); ++i) lookups[i] = {group[i], nullptr};
      prefetch_lookups(database, std::span(lookups).first(group.size()));
    }
    for (const std::string_view key : group) visit(key);
    keys = keys.subspan(group.size());
  }
}

}  // namespace venn
