#pragma once

#include <map>

#include "venn/db/database.h"
#include "venn/db/text_map.h"

namespace venn {

// A version for each key that some client watches. It rises with every change to the key.
class WatchedKeys final : ChangeFeed::Listener {
 public:
  explicit WatchedKeys(SharedState& shared)
      : Listener(shared.feed), hasher_(shared.environment.hasher) {}

  void watch(const Database& database, std::string_view key);
  void unwatch(const Database& database, std::string_view key);
  uint64_t version(const Database& database, std::string_view key) const {
    return by_database_.at(&database).find(key)->second.version;
  }

 private:
  struct Entry {
    size_t watchers = 0;
    uint64_t version = 0;
  };

  void on_change(const Change& change) override;

  const Hasher& hasher_;
  std::map<const Database*, TextMap<Entry>> by_database_;
};

}  // namespace venn
