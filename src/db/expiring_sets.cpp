#include "venn/db/expiring_sets.h"

#include <utility>

#include "venn/core/set/set.h"

namespace venn {

void ExpiringSets::remove(const Hashed& key, const KeyTable& keys) {
  bool is_shared = false;
  keys.for_each_with(key.hash, kKeptBits, [&](const Value& other) {
    is_shared |= other.has_member_deadlines() && other.label() != key.text;
  });
  if (!is_shared) starts_.erase(key.hash >> kDroppedBits);
}

std::vector<std::string> ExpiringSets::sweep(const KeyTable& keys, int64_t now, size_t count) {
  std::vector<std::string> due;
  const auto look_at = [&](const Value& value) {
    const int64_t earliest = SetView(&value).first_deadline();
    earliest_this_round_ = std::min(earliest_this_round_, earliest);
    if (earliest <= now) due.emplace_back(value.label());
  };
  const std::optional<uint64_t> next = read_in_batches(starts_, cursor_, count, [&](Ids starts) {
    for (const uint64_t start : starts) keys.prefetch_value(start << kDroppedBits);
    for (const uint64_t start : starts)
      keys.for_each_with(start << kDroppedBits, kKeptBits, look_at);
  });
  cursor_ = next.value_or(0);
  if (!next) earliest_ = std::exchange(earliest_this_round_, INT64_MAX);
  return due;
}

}  // namespace venn
