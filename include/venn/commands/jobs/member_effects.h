#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "venn/core/set/set.h"
#include "venn/engine/execution/call.h"

namespace venn {

inline void log_members(Call& call, std::string_view verb, std::string_view key, Texts members) {
  if (!call.is_logged()) return;
  std::vector<std::string_view> words = {verb, key};
  words.insert(words.end(), members.begin(), members.end());
  call.log_as(words);
}

// States that these members are in the set, with this deadline.
inline void log_deadline(Call& call, std::string_view key, Texts members, int64_t deadline) {
  if (!call.is_logged()) return;
  const Decimal time(deadline);
  const Decimal count(std::ssize(members));
  std::vector<std::string_view> words = {"SADDEX", key};
  if (deadline != kForever) words.insert(words.end(), {"PXAT", time.text()});
  words.insert(words.end(), {"MEMBERS", count.text()});
  words.insert(words.end(), members.begin(), members.end());
  call.log_as(words);
}

// Hands `use` one command `verb key member...` of moderate size, unless no member is left. Returns
// the cursor for the next, or 0.
template <typename Use>
uint64_t state_some_members(std::string_view verb, std::string_view key, SetView members,
                            uint64_t cursor, const Use& use) {
  std::vector<std::string> words = {std::string(verb), std::string(key)};
  cursor =
      members.scan_texts(cursor, 1024, [&](std::string_view text) { words.emplace_back(text); });
  if (words.size() > 2) use(std::vector<std::string_view>(words.begin(), words.end()));
  return cursor;
}

// States an effect as `verb key member...`, in as many commands as it takes.
inline void log_members(Call& call, std::string_view verb, std::string_view key, SetView members) {
  if (!call.is_logged()) return;
  const auto log = [&](Texts effect) { call.log_as(effect); };
  uint64_t cursor = 0;
  do {
    cursor = state_some_members(verb, key, members, cursor, log);
  } while (cursor != 0);
}

}  // namespace venn
