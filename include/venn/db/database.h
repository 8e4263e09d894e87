#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "venn/db/deadlines.h"
#include "venn/db/key_table.h"
#include "venn/db/shared_state.h"

namespace venn {

class WrongType : public std::runtime_error {
 public:
  WrongType()
      : std::runtime_error("WRONGTYPE Operation against a key holding the wrong kind of value") {}
};

// When a key expires, in Unix milliseconds, if it does.
using Deadline = std::optional<int64_t>;

// One numbered database. Every change goes through here, and so gets the same follow-up: an empty
// set is dropped, the feed is told, and the change is counted, which is what has it logged.
// Values and views that it returns last until that key next changes, unless they are pinned.
class Database {
 public:
  Database(size_t index, SharedState& shared);

  size_t index() const { return index_; }
  size_t size() const { return keys_.size(); }
  size_t count(Encoding encoding) const { return by_encoding_.at(static_cast<size_t>(encoding)); }
  // These two include overdue keys.
  const KeyTable& keys() const { return keys_; }
  // For a new database that is about to be loaded.
  void reserve(size_t keys) { keys_.reserve(keys); }
  const Deadlines& deadlines() const { return deadlines_; }
  // The key's value as stored, overdue or not.
  const Value* find(std::string_view key) const { return keys_.find(keys_.hashed(key)); }

  // The same, unless a lookup would pass over it.
  const Value* find_live(std::string_view key) const {
    const Value* value = find(key);
    return value == nullptr || is_expired(*value) ? nullptr : value;
  }

  // A lookup that leaves no trace in the statistics or on the key's idle time.
  const Value* peek(std::string_view key) { return KeyTable::value_at(locate_live(key).slot); }
  const Value* read(std::string_view key);
  // These throw WrongType.
  SetView read_set(std::string_view key);
  std::optional<std::string_view> read_string(std::string_view key);

  // These return how many members they added or removed, and throw WrongType.
  size_t add_members(std::string_view key, Texts members) {
    return edit(key, Encoding::kIntset, kMembersAdded, members,
                [&](Value::Ptr& value, bool) { return Set(value, shared_.sets).add_all(members); });
  }
  size_t remove_members(std::string_view key, Texts members) {
    return edit(key, Encoding::kIntset, kMembersRemoved, members, [&](Value::Ptr& value, bool) {
      return Set(value, shared_.sets).remove_all(members);
    });
  }

  // These call `change` on the key's value, or on a new empty one, and return its result, which
  // must be true or a count if it changed anything. `change` must not use the database.
  template <typename Change>
  auto edit_set(std::string_view key, Change&& change) {
    return edit(key, Encoding::kIntset, kEdited, {},
                [&](Value::Ptr& value, bool) { return change(Set(value, shared_.sets)); });
  }
  // `change` is also told whether the key existed.
  template <typename Change>
  auto edit_string(std::string_view key, Change&& change) {
    return edit(key, Encoding::kString, kEdited, {}, change);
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
  // These two are in place of those while the usage rules count uses.
  uint32_t frequency(const Value& value) const;
  void set_frequency(std::string_view key, uint32_t count);

  void evict(const Hashed& key);
  // Expires what it finds among the next `count` deadlines. False if none could be due.
  bool expire_some(size_t count);

 private:
  // Idle time is kept in ticks of this length, which wrap after 1.7 years.
  static constexpr int64_t kStampMilliseconds = 100;

  template <typename Change>
  std::invoke_result_t<Change, Value::Ptr&, bool> edit(std::string_view key, Encoding empty,
                                                       Event event, Texts members,
                                                       Change&& change) {
    const KeyTable::Place place = locate_live(key);
    KeyTable::Slot slot = place.slot;
    if (slot == nullptr) {
      Value::Ptr value = Value::make(key, empty);
      const auto result = change(value, false);
      if (result) {
        install({place.hash, key}, std::move(value), {});
        note_change(key, event, size_t{result}, members);
      }
      return result;
    }
    const Encoding before = KeyTable::value_at(slot)->encoding();
    if ((before == Encoding::kString) != (empty == Encoding::kString)) throw WrongType();
    shared_.feed.publish(*this, key, kAboutToChange);
    const auto result = [&] {
      KeyTable::Loan loan(*slot);
      if (!shared_.reclaimer.has_pins()) [[likely]]
        return change(loan.value, true);
      const size_t heap = heap_size();
      leave_pinned(loan.value);
      const auto outcome = change(loan.value, true);
      note_growth_since(heap);
      return outcome;
    }();
    if (result) note_change(key, event, size_t{result}, members);
    finish_edit({place.hash, key}, *KeyTable::value_at(slot), before);
    return result;
  }

  // A job may be reading the value, which must then stay as it is. A clone takes its place.
  void leave_pinned(Value::Ptr& value) {
    if (shared_.reclaimer.is_pinned(*value)) [[unlikely]]
      shared_.reclaimer.discard_cloned(std::exchange(value, value->clone(value->label())));
  }
  size_t heap_size() const { return shared_.environment.memory.allocated(); }
  void note_growth_since(size_t heap) {
    shared_.reclaimer.note_growth(std::max(heap_size(), heap) - heap);
  }

  KeyTable::Place locate_live(std::string_view key) {
    KeyTable::Place place = keys_.locate(key);
    const Value* value = KeyTable::value_at(place.slot);
    if (value != nullptr && value->expires() && expire_if_due(*value, {place.hash, key}))
      place.slot = nullptr;
    return place;
  }

  bool is_deleted_when_due(const Value& value) const;
  bool expire_if_due(const Value& value, const Hashed& key);
  void install(const Hashed& key, Value::Ptr value, Deadline deadline);
  void finish_edit(const Hashed& key, Value& value, Encoding before);
  void note_change(std::string_view key, Event event, size_t count = 1, Texts members = {}) {
    shared_.changes += count;
    shared_.feed.publish(*this, key, event, members);
  }
  void drop(const Hashed& key, Event event);
  void stamp(Value& value, int64_t idle = 0) const {
    value.set_stamp(static_cast<uint64_t>((shared_.now - idle) / kStampMilliseconds));
  }
  void note_use(Value& value) const {
    if (shared_.notes_uses) shared_.usage.counts_uses ? count_use(value) : stamp(value);
  }
  void count_use(Value& value) const;
  void note_arrival(Value& value, const Value* replaced) const;
  int64_t minute() const { return shared_.now / 60'000; }
  size_t& tally(Encoding encoding) { return by_encoding_[static_cast<size_t>(encoding)]; }
  Value::Ptr unlink(const Hashed& key);

  size_t index_;
  SharedState& shared_;
  KeyTable keys_;
  Deadlines deadlines_;

  std::array<size_t, 4> by_encoding_{};
};

}  // namespace venn
