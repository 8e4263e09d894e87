#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "venn/db/key_table.h"

namespace venn {

// When each expiring key expires, in Unix milliseconds. Kept apart from the keys, so that a sweep
// or an eviction looks only at those that have a deadline.
class Deadlines {
 public:
  explicit Deadlines(const Hasher& hasher) : table_(hasher) {}

  size_t size() const { return table_.size(); }
  // The key must have a deadline.
  int64_t of(const Hashed& key) const { return time_in(*table_.find(key)); }
  size_t memory_usage(const Hashed& key) const { return table_.find(key)->memory_usage(); }
  int64_t average() const { return size() == 0 ? 0 : static_cast<int64_t>(total_ / size()); }
  // Its labels are the keys.
  const KeyTable& table() const { return table_; }

  // A local deadline was set by a replica's own client, so no primary will see to it.
  bool has_local() const { return local_count_ != 0; }
  size_t local_count() const { return local_count_; }
  bool is_local(const Hashed& key) const { return has_local() && is_local(*table_.find(key)); }

  void set(const Hashed& key, int64_t deadline, bool is_local);
  void erase(const Hashed& key);
  // Empties this, and returns what there is to free.
  KeyTable clear();
  void swap(Deadlines& other) noexcept;

  bool may_have_due(int64_t now) const { return earliest_ < now; }
  // Looks at the next few keys, going round the table, and returns those whose time has passed.
  std::vector<std::string> sweep(int64_t now, size_t count);

 private:
  // An entry has no other use for this mark.
  static bool is_local(const Value& entry) { return entry.expires(); }
  void forget(const Value& entry);
  static int64_t time_in(const Value& entry) { return load<int64_t>(entry.payload().data()); }

  KeyTable table_;
  size_t local_count_ = 0;
  Uint128 total_ = 0;
  uint64_t cursor_ = 0;
  // No deadline is before `earliest_`, so an idle server need not sweep. Each round renews it.
  int64_t earliest_ = INT64_MAX;
  int64_t earliest_this_round_ = INT64_MAX;
};

}  // namespace venn
