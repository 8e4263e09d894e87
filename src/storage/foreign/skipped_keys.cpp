#include "venn/storage/foreign/skipped_keys.h"

#include <utility>

namespace venn {

std::optional<SkippedKeys::Expiry> SkippedKeys::find(size_t database, std::string_view key) const {
  const auto listed = databases_.find(database);
  if (listed == databases_.end()) return {};
  const auto found = listed->second.find(key);
  if (found == listed->second.end()) return {};
  return found->second;
}

void SkippedKeys::set(size_t database, std::string_view key, std::optional<Expiry> expiry) {
  if (expiry) {
    databases_[database].insert_or_assign(std::string(key), *expiry);
    return;
  }
  const auto listed = databases_.find(database);
  if (listed == databases_.end()) return;
  Expiries& expiries = listed->second;
  if (const auto found = expiries.find(key); found != expiries.end()) expiries.erase(found);
  if (expiries.empty()) databases_.erase(listed);
}

void SkippedKeys::swap_databases(size_t first, size_t second) {
  std::swap(databases_[first], databases_[second]);
  std::erase_if(databases_, [](const auto& listed) { return listed.second.empty(); });
}

void SkippedKeys::forget_some_before(size_t database, int64_t time) {
  constexpr int kLooks = 4;
  const auto listed = databases_.find(database);
  if (listed == databases_.end()) return;
  Expiries& expiries = listed->second;
  std::string& last_swept = last_swept_[database];
  auto next = expiries.upper_bound(last_swept);
  for (int look = 0; look < kLooks && !expiries.empty(); ++look) {
    if (next == expiries.end()) next = expiries.begin();
    last_swept = next->first;
    const bool is_stale = !next->second.is_certain && next->second.deadline < time;
    next = is_stale ? expiries.erase(next) : std::next(next);
  }
  if (expiries.empty()) databases_.erase(listed);
}

}  // namespace venn
