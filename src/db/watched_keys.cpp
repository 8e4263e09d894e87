#include "venn/db/watched_keys.h"

namespace venn {

void WatchedKeys::watch(const Database& database, std::string_view key) {
  TextMap<Entry>& keys = by_database_.try_emplace(&database, hasher_).first->second;
  ++keys[std::string(key)].watchers;
  listen(kEveryChange);
}

void WatchedKeys::unwatch(const Database& database, std::string_view key) {
  TextMap<Entry>& keys = by_database_.at(&database);
  if (const auto found = keys.find(key); --found->second.watchers == 0) keys.erase(found);
  if (keys.empty()) by_database_.erase(&database);
  if (by_database_.empty()) stop_listening();
}

void WatchedKeys::on_change(const Change& change) {
  const auto watched = by_database_.find(&change.database);
  if (watched == by_database_.end()) return;
  TextMap<Entry>& keys = watched->second;
  if (change.event == kAboutToFlush) {
    for (auto& [key, entry] : keys) entry.version += change.database.find(key) != nullptr ? 1U : 0U;
  } else if (const auto found = keys.find(change.key); found != keys.end()) {
    ++found->second.version;
  }
}

}  // namespace venn
