#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "venn/db/deadlines.h"
#include "venn/db/key_table.h"
#include "venn/db/shared_state.h"
#include "venn/db/watched_keys.h"

namespace venn {

class WrongType : public std::runtime_error {
 public:
  WrongType()
      : std::runtime_error("WRONGTYPE Operation against a key holding the wrong kind of value") {}
};

// When a key expires, in Unix milliseconds, if it does.
using Deadline = std::optional<int64_t>;

// One numbered database. Every change goes through here, and so gets the same follow-up: an empty
// set is dropped, watchers are told, and the change is counted, which is what has it logged.
// Values and views that it returns last until that key next changes.
class Database {
 public:
  Database(size_t index, SharedState& shared);

  size_t index() const { return index_; }
  size_t size() const { return keys_.size(); }
  size_t count(Encoding encoding) const { return by_encoding_.at(static_cast<size_t>(encoding)); }
  // These two include overdue keys.
  const KeyTable& keys() const { return keys_; }
  const Deadlines& deadlines() const { return deadlines_; }
  WatchedKeys& watched() { return watched_; }

  // A lookup that leaves no trace in the statistics or on the key's idle time.
  const Value* peek(std::string_view key) { return KeyTable::value_at(locate_live(key).slot); }
  const Value* read(std::string_view key);
  // These throw WrongType.
  SetView read_set(std::string_view key);
  std::optional<std::string_view> read_string(std::string_view key);

  // These call `change` on the key's value, or on a new empty one, and return its result, which
  // must be true or a count if it changed anything. `change` must not use the database.
  template <typename Change>
  auto edit_set(std::string_view key, Change&& change) {
    return edit(key, Encoding::kIntset,
                [&](Value::Ptr& value, bool) { return change(Set(value, shared_.sets)); });
  }
  // `change` is also told whether the key existed.
  template <typename Change>
  auto edit_string(std::string_view key, Change&& change) {
    return edit(key, Encoding::kString, change);
  }

  // Stores a value under its label, in place of any other. An empty set just deletes.
  void put(Value::Ptr value, Deadline deadline = {});
  // Null if the key is missing.
  Value::Ptr take(std::string_view key);
  bool erase(std::string_view key);
  void clear();
  // Takes the other's data, and gives it this one's.
  void swap_data(Database& other);

  Deadline deadline(const Value& value) const;
  bool is_overdue(const Value& value) const {
    return value.expires() && deadline(value) < shared_.now;
  }
  // Whether a lookup would pass over this value.
  bool is_expired(const Value& value) const;
  // The key must exist.
  void set_deadline(std::string_view key, Deadline deadline);

  // With its share of the tables.
  size_t memory_usage(const Value& value) const;

  int64_t idle_milliseconds(const Value& value) const;
  void set_idle_milliseconds(std::string_view key, int64_t idle);

  // Removes a key that no command asked to remove: it expired, or is evicted.
  void drop(std::string_view key);
  // Expires what it finds among the next `count` deadlines. False if none could be due.
  bool expire_some(size_t count);

 private:
  // Idle time is kept in ticks of this length, which wrap after 1.7 years.
  static constexpr int64_t kStampMilliseconds = 100;

  template <typename Change>
  auto edit(std::string_view key, Encoding empty, Change&& change) {
    const KeyTable::Place place = locate_live(key);
    KeyTable::Slot slot = place.slot;
    if (slot == nullptr) {
      Value::Ptr value = Value::make(key, empty);
      const auto result = change(value, false);
      if (result) {
        put(std::move(value));
        shared_.changes += size_t{result} - 1;
      }
      return result;
    }
    const Encoding before = KeyTable::value_at(slot)->encoding();
    if ((before == Encoding::kString) != (empty == Encoding::kString)) throw WrongType();
    const auto result = [&] {
      KeyTable::Loan loan(*slot);
      return change(loan.value, true);
    }();
    finish_edit({place.hash, key}, *KeyTable::value_at(slot), before, size_t{result});
    return result;
  }

  KeyTable::Place locate_live(std::string_view key) {
    KeyTable::Place place = keys_.locate(key);
    const Value* value = KeyTable::value_at(place.slot);
    if (value != nullptr && value->expires() && expire_if_due(*value, {place.hash, key}))
      place.slot = nullptr;
    return place;
  }

  bool expire_if_due(const Value& value, const Hashed& key);
  void finish_edit(const Hashed& key, Value& value, Encoding before, size_t changes);
  void note_change(std::string_view key, size_t count = 1);
  void stamp(Value& value, int64_t idle = 0) const {
    value.set_stamp(static_cast<uint64_t>((shared_.now - idle) / kStampMilliseconds));
  }
  size_t& tally(Encoding encoding) { return by_encoding_[static_cast<size_t>(encoding)]; }
  Value::Ptr unlink(const Hashed& key);

  size_t index_;
  SharedState& shared_;
  KeyTable keys_;
  Deadlines deadlines_;
  WatchedKeys watched_;
  std::array<size_t, 4> by_encoding_{};
};

}  // namespace venn
