#pragma once

#include <string_view>
#include <vector>

#include "venn/engine/execution/call.h"

namespace venn {

// The first of each pair. Unless there is only one, they are put in `spare`.
inline Texts fields_of(Texts pairs, std::vector<std::string_view>& spare) {
  if (pairs.size() == 2) return pairs.first(1);
  spare.reserve(pairs.size() / 2);
  for (size_t at = 0; at < pairs.size(); at += 2) spare.push_back(pairs[at]);
  return spare;
}

// Sets each field to the value that follows it, and counts those that are new.
inline size_t assign_fields(Call& call, std::string_view key, Texts pairs,
                            Hash::OldDeadline old = Hash::OldDeadline::kCleared) {
  std::vector<std::string_view> spare;
  const Texts fields = fields_of(pairs, spare);
  size_t added = 0;
  call.db.edit_hash(key, kMembersAdded, fields, [&](Hash hash) {
    hash.prepare_for(fields.size());
    for (size_t at = 0; at < pairs.size(); at += 2)
      added += hash.assign(pairs[at], pairs[at + 1], old) ? 1U : 0U;
    return fields.size();
  });
  return added;
}

}  // namespace venn
