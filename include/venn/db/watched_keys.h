#pragma once

#include <cstdint>
#include <string_view>

#include "venn/db/text_map.h"

namespace venn {

// A version for each key that some client watches. It rises with every change to the key.
class WatchedKeys {
 public:
  explicit WatchedKeys(const Hasher& hasher) : keys_(hasher) {}

  void watch(std::string_view key) { ++keys_[std::string(key)].watchers; }
  void unwatch(std::string_view key) {
    if (const auto found = keys_.find(key); --found->second.watchers == 0) keys_.erase(found);
  }
  uint64_t version(std::string_view key) const { return keys_.find(key)->second.version; }

  void touch(std::string_view key) {
    if (keys_.empty()) return;
    if (const auto found = keys_.find(key); found != keys_.end()) ++found->second.version;
  }

  template <typename Changed>
  void touch_if(Changed&& changed) {
    for (auto& [key, entry] : keys_) entry.version += changed(key) ? 1U : 0U;
  }

 private:
  struct Entry {
    size_t watchers = 0;
    uint64_t version = 0;
  };

  TextMap<Entry> keys_;
};

}  // namespace venn
