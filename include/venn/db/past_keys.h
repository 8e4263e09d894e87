#pragma once

#include <functional>
#include <optional>
#include <string>

#include "venn/db/database_handle.h"
#include "venn/db/text_map.h"

namespace venn {

// The part of a job's snapshot that it cannot name beforehand: some of a database's keys, as they
// were at its moment. It costs nothing until one of them changes.
class PastKeys final : ChangeFeed::Listener {
 public:
  using Filter = std::function<bool(std::string_view key)>;
  enum class Remembers : uint8_t { kNames, kStringsAndHashes };

  // `is_lost` is set if the database is flushed, after which this is useless.
  PastKeys(DatabaseHandle database, Filter filter, Remembers remembers, bool& is_lost);
  ~PastKeys() override;

  // The string or hash that was at the key, if any. It lasts until the database or this next
  // changes.
  const Value* read(std::string_view key);

  // Visits about `count` more of the keys, each only once. False when all have been visited.
  bool visit_some(size_t count, const std::function<void(std::string_view)>& visit);

 private:
  struct Past {
    bool existed = false;
    Value::Ptr value;
  };

  void on_change(const Change& change) override;
  bool is_remembered(const Value& value) const;
  bool was_alive(const Value* value) const;
  bool was_visited(std::string_view key) const;

  DatabaseHandle database_;
  Filter filter_;
  Remembers remembers_;
  bool& is_lost_;
  TextMap<Past> changed_;
  uint64_t cursor_ = 0;
  bool has_scanned_all_ = false;
  bool has_seen_change_ = false;
};

}  // namespace venn
