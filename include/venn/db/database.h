#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "venn/db/deadlines.h"
#include "venn/db/expiring_sets.h"
#include "venn/db/key_counts.h"
#include "venn/db/live_views.h"
#include "venn/db/slot_index.h"

namespace venn {

// When a key expires, in Unix milliseconds, if it does.
using Deadline = std::optional<int64_t>;

// One numbered database, as it is stored, overdue keys and members included. Commands use it
// through a DatabaseHandle.
class Database {
 public:
  Database(size_t index, SharedState& shared);

  size_t index() const { return index_; }
  size_t size() const { return keys_.size(); }
  const KeyCounts& counts() const { return counts_; }
  const KeyTable& keys() const { return keys_; }
  // For a new database that is about to be loaded.
  void reserve(size_t keys) { keys_.reserve(keys); }
  const Deadlines& deadlines() const { return deadlines_; }
  bool has_deadlines() const { return deadlines_.size() != 0 || !expiring_sets_.empty(); }
  bool may_have_due_members(int64_t now) const { return expiring_sets_.may_have_due(now); }
  // For a new database in Cluster mode. In any other, `slots` is null.
  void index_slots() { slots_ = std::make_unique<SlotIndex>(shared_.environment.dictionary); }
  const SlotIndex* slots() const { return slots_.get(); }

  const Value* find(std::string_view key) const { return keys_.find(keys_.hashed(key)); }
  Deadline deadline(const Value& value) const;
  // The last moment of a key: its own deadline, or the one before its last member's.
  int64_t lives_until(const Value& value) const;
  static bool is_timed(const Value& value) {
    return value.expires() || value.has_member_deadlines();
  }
  bool is_overdue(const Value& value, int64_t now) const {
    return is_timed(value) && lives_until(value) < now;
  }
  // With its share of the tables.
  size_t memory_usage(const Value& value) const;

  void evict(const Hashed& key);
  void clear();
  // Takes the other's data, and gives it this one's.
  void swap_data(Database& other);

 private:
  friend class DatabaseHandle;

  // `is_local` is for the deadline: see Deadlines.
  void install(const Hashed& key, KeyTable::Slot slot, Value::Ptr value, Deadline deadline,
               bool is_local);
  void drop(const Hashed& key, Event event);
  Value::Ptr unlink(const Hashed& key);
  void discard(Value::Ptr value);
  void follow_member_deadlines(const Hashed& key, const Value& set, bool had_deadlines);
  void publish(std::string_view key, Event event, Texts members = {}) const {
    shared_.feed.publish(*this, key, event, members);
  }

  size_t index_;
  SharedState& shared_;
  KeyTable keys_;
  Deadlines deadlines_;
  ExpiringSets expiring_sets_;
  std::vector<std::string> sets_to_clear_;  // what the last sweep found
  LiveViews views_;
  std::unique_ptr<SlotIndex> slots_;
  KeyCounts counts_;
};

}  // namespace venn
