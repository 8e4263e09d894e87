#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "venn/db/deadlines.h"
#include "venn/db/key_counts.h"
#include "venn/db/key_table.h"
#include "venn/db/live_views.h"
#include "venn/db/shared_state.h"
#include "venn/db/slot_index.h"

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
//
// No lookup returns a member whose deadline has come. It removes such members first or, where they
// must stay, returns the set's live view. So no reader needs to know of deadlines.
class Database {
 public:
  Database(size_t index, SharedState& shared);

  size_t index() const { return index_; }
  size_t size() const { return keys_.size(); }
  size_t count(Encoding encoding) const { return counts_.with(encoding); }
  const KeyCounts& counts() const { return counts_; }
  // These two include overdue keys.
  const KeyTable& keys() const { return keys_; }
  // For a new database that is about to be loaded.
  void reserve(size_t keys) { keys_.reserve(keys); }
  const Deadlines& deadlines() const { return deadlines_; }
  // The sets in which some member has a deadline, each with the moment before its earliest.
  const Deadlines& expiring_sets() const { return expiring_sets_; }
  bool has_deadlines() const { return deadlines_.size() + expiring_sets_.size() != 0; }
  // For a new database in Cluster mode. In any other, `slots` is null.
  void index_slots() { slots_ = std::make_unique<SlotIndex>(shared_.environment.hasher); }
  const SlotIndex* slots() const { return slots_.get(); }
  // The key's value as stored, overdue or not.
  const Value* find(std::string_view key) const { return keys_.find(keys_.hashed(key)); }

  // The same, unless a lookup would pass over it or show its live view. It removes nothing.
  const Value* find_live(std::string_view key) const {
    const Value* value = find(key);
    return value == nullptr || is_expired(*value) ? nullptr : shown(value);
  }

  // A lookup that leaves no trace in the statistics or on the key's idle time.
  const Value* peek(std::string_view key) {
    return shown(KeyTable::value_at(locate_live(key).slot));
  }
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
  // Counts those whose deadline it changed. kForever clears it.
  size_t set_member_deadlines(std::string_view key, Texts members, int64_t deadline);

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
  // The last moment of a key: its own deadline, or the one before its last member's.
  int64_t lives_until(const Value& value) const;
  bool is_overdue(const Value& value) const {
    return is_timed(value) && lives_until(value) < shared_.now;
  }
  bool has_due_members(const Value& value) const { return SetView(&value).has_due(shared_.now); }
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
  // The same for members. It removes only so many at a time.
  bool sweep_members(size_t count);

  bool may_have_due_members() const {
    return expiring_sets_.size() != 0 && expiring_sets_.may_have_due(shared_.now);
  }
  // Does a bounded part of what a lookup would do about due members. False if that was all.
  bool clear_some_due_members(std::string_view key);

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
    if (KeyTable::value_at(slot)->is_set() == (empty == Encoding::kString)) throw WrongType();
    // A replica's own client writes to the set that it has been shown.
    if (shared_.overdue == Overdue::kHide) [[unlikely]]
      expire_members({place.hash, key}, slot);
    const bool had_deadlines = KeyTable::value_at(slot)->has_member_deadlines();
    shared_.feed.publish(*this, key, kAboutToChange);
    const KeyCounts::Shape before(*KeyTable::value_at(slot));
    const auto result = change_in_place(slot, change);
    Value& value = *KeyTable::value_at(slot);
    if (result) {
      if (had_deadlines || value.has_member_deadlines()) [[unlikely]]
        follow_member_deadlines({place.hash, key}, value, had_deadlines, members);
      note_write(value);
      note_change(key, event, size_t{result}, members);
    }
    finish_edit({place.hash, key}, value, before);
    return result;
  }

  template <typename Change>
  auto change_in_place(KeyTable::Slot slot, Change&& change) {
    KeyTable::Loan loan(*slot);
    if (!shared_.reclaimer.has_pins()) [[likely]]
      return change(loan.value, true);
    const size_t heap = heap_size();
    shared_.reclaimer.leave_pinned(loan.value);
    auto outcome = change(loan.value, true);
    note_growth_since(heap);
    return outcome;
  }
  size_t heap_size() const { return shared_.environment.memory.allocated(); }
  void note_growth_since(size_t heap) {
    shared_.reclaimer.note_growth(std::max(heap_size(), heap) - heap);
  }

  KeyTable::Place locate_live(std::string_view key) {
    KeyTable::Place place = keys_.locate(key);
    const Value* value = KeyTable::value_at(place.slot);
    if (value != nullptr && is_timed(*value) && expire_if_due({place.hash, key}, place.slot))
      place.slot = nullptr;
    return place;
  }
  static bool is_timed(const Value& value) {
    return value.expires() || value.has_member_deadlines();
  }
  const Value* shown(const Value* value) const {
    return value != nullptr && value->has_member_deadlines() ? without_due_members(*value) : value;
  }

  const Value* without_due_members(const Value& set) const;
  void expire_members(const Hashed& key, KeyTable::Slot slot);
  // True if more are due.
  bool expire_some_members(const Hashed& key, KeyTable::Slot slot);
  void follow_member_deadlines(const Hashed& key, const Value& set, bool had_deadlines,
                               Texts members);
  void forget_member_deadlines(const Hashed& key);

  bool is_deleted_when_due(const Value& value) const;
  // These two tell whether the key is now as good as gone.
  bool expire_if_due(const Hashed& key, KeyTable::Slot slot);
  bool expire_key_if_due(const Value& value, const Hashed& key);
  void install(const Hashed& key, Value::Ptr value, Deadline deadline);
  void finish_edit(const Hashed& key, Value& value, KeyCounts::Shape before);
  void note_change(std::string_view key, Event event, size_t count = 1, Texts members = {}) {
    shared_.changes += count;
    shared_.feed.publish(*this, key, event, members);
  }
  void drop(const Hashed& key, Event event);
  void stamp(Value& value, int64_t idle = 0) const {
    value.set_stamp(static_cast<uint64_t>((shared_.now - idle) / kStampMilliseconds));
  }
  void note_use(Value& value) const {
    if (!shared_.notes_uses || shared_.usage.notes_only_changes) return;
    shared_.usage.counts_uses ? count_use(value) : stamp(value);
  }
  void note_write(Value& value) const {
    if (shared_.usage.notes_only_changes) stamp(value);
  }
  void count_use(Value& value) const;
  void note_arrival(Value& value, const Value* replaced) const;
  int64_t minute() const { return shared_.now / 60'000; }
  Value::Ptr unlink(const Hashed& key);

  size_t index_;
  SharedState& shared_;
  KeyTable keys_;
  Deadlines deadlines_;
  Deadlines expiring_sets_;
  std::vector<std::string> sets_to_clear_;  // what the last sweep found
  mutable LiveViews views_;
  std::unique_ptr<SlotIndex> slots_;
  KeyCounts counts_;
};

}  // namespace venn
