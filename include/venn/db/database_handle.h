#pragma once

#include <stdexcept>

#include "venn/db/database.h"
#include "venn/db/moment.h"

namespace venn {

class WrongType : public std::runtime_error {
 public:
  WrongType()
      : std::runtime_error("WRONGTYPE Operation against a key holding the wrong kind of value") {}
};

// A database at one command's moment. Every change goes through here, and so gets the same
// follow-up: an empty set is dropped, the feed is told, and the change is counted, which is what
// has it logged. What it returns lasts until that key next changes, unless a Snapshot takes it.
//
// No lookup returns a member whose deadline has come. It removes such members first or, where they
// must stay, returns the set's live view. So no reader needs to know of deadlines.
class DatabaseHandle {
 public:
  // `counts` is whether what it reads or inspects is a hit or a miss, for INFO and `keymiss`.
  DatabaseHandle(Database& database, const Moment& moment, bool counts = true)
      : db_(&database), moment_(&moment), counts_(counts) {}

  Database& stored() const { return *db_; }
  SharedState& shared() const { return db_->shared_; }
  const Moment& moment() const { return *moment_; }
  size_t index() const { return db_->index(); }

  // What a lookup would return. It removes nothing.
  const Value* find_live(std::string_view key) const {
    const Value* value = db_->find(key);
    return value == nullptr || is_expired(*value) ? nullptr : shown(value);
  }
  // A lookup that leaves no trace in the statistics or on the key's idle time.
  const Value* peek(std::string_view key) {
    return shown(KeyTable::value_at(locate_live(key).slot));
  }
  // One that leaves the idle time alone.
  const Value* inspect(std::string_view key) { return shown(find_counted(key)); }
  const Value* read(std::string_view key);
  // These throw WrongType.
  const Value* read(std::string_view key, ValueType type);
  SetView read_set(std::string_view key) { return SetView(read(key, ValueType::kSet)); }
  SortedSetView read_sorted_set(std::string_view key) {
    return SortedSetView(read(key, ValueType::kSortedSet));
  }
  HashView read_hash(std::string_view key) { return HashView(read(key, ValueType::kHash)); }
  std::optional<std::string_view> read_string(std::string_view key);

  // These return how many members they added or removed, and throw WrongType.
  size_t add_members(std::string_view key, Texts members) {
    return edit(key, ValueType::kSet, kMembersAdded, members, [&](Value::Ptr& value, bool) {
      return Set(value, shared().sets).add_all(members);
    });
  }
  size_t remove_members(std::string_view key, Texts members) {
    return edit(key, ValueType::kSet, kMembersRemoved, members, [&](Value::Ptr& value, bool) {
      return Set(value, shared().sets).remove_all(members);
    });
  }
  size_t remove_fields(std::string_view key, Texts fields);
  // Counts those whose deadline it changed. kForever clears it. A hash must have the fields, and
  // as in Redis they all count.
  size_t set_member_deadlines(std::string_view key, Texts members, int64_t deadline,
                              ValueType type = ValueType::kSet);
  // Calls `change` on the key's value, or on a new empty one, and tells it whether the key existed.
  // Returns its result, which must be true or a count if it changed anything. `change` must not use
  // the database.
  template <typename Change>
  auto edit_string(std::string_view key, Change&& change) {
    return edit(key, ValueType::kString, kEdited, {}, [&](Value::Ptr& value, bool exists) {
      Value::unshare(value);
      return change(value, exists);
    });
  }

  // The same for the other types. `members` are all that may change, and none stands for any.
  template <typename Change>
  auto edit_sorted_set(std::string_view key, Event event, Texts members, Change&& change) {
    return edit(key, ValueType::kSortedSet, event, members,
                [&](Value::Ptr& value, bool) { return change(SortedSet(value, shared().sets)); });
  }
  template <typename Change>
  auto edit_hash(std::string_view key, Event event, Texts fields, Change&& change) {
    return edit(key, ValueType::kHash, event, fields,
                [&](Value::Ptr& value, bool) { return change(Hash(value, shared().sets)); });
  }
  // Swaps a key's value with a clone of it in which a job has made so many changes.
  void swap_edited(Value::Ptr& edited, size_t changes);

  // Stores a value under its label, in place of any other. An empty set just deletes.
  void put(Value::Ptr value, Deadline deadline = {});
  // Null if the key is missing.
  Value::Ptr take(std::string_view key);
  bool erase(std::string_view key);
  // For a Snapshot: gives up what `find_live` would return, and keeps a clone of it.
  Value::Ptr detach(std::string_view key);

  Deadline deadline(const Value& value) const { return db_->deadline(value); }
  bool is_overdue(const Value& value) const { return db_->is_overdue(value, moment_->now); }
  bool has_due_members(const Value& value) const { return SetView(&value).has_due(moment_->now); }
  // Whether a lookup would pass over this value.
  bool is_expired(const Value& value) const {
    return moment_->overdue != Overdue::kKeep && is_overdue(value);
  }
  // The key must exist.
  void set_deadline(std::string_view key, Deadline deadline);
  void set_stamp(std::string_view key, uint32_t stamp);

  // Expires what it finds among the next `count` deadlines. False if none could be due.
  bool expire_some(size_t count);
  // The same for members. It removes only so many at a time.
  bool sweep_members(size_t count);
  // Does a bounded part of what a lookup would do about due members. False if that was all.
  bool clear_some_due_members(std::string_view key);

 private:
  // While a snapshot has the key, whatever a write to it allocates is counted as that job's.
  class RetainedGrowth {
   public:
    RetainedGrowth(SharedState& shared, std::string_view key)
        : shared_(shared),
          heap_(shared.locks.is_locked(key, LockMode::kInUse) ? heap() : SIZE_MAX) {}
    RetainedGrowth(const RetainedGrowth&) = delete;
    RetainedGrowth& operator=(const RetainedGrowth&) = delete;
    ~RetainedGrowth() {
      if (heap_ != SIZE_MAX) [[unlikely]]
        shared_.reclaimer.note_retained(std::max(heap(), heap_) - heap_);
    }

   private:
    size_t heap() const { return shared_.environment.memory.allocated(); }

    SharedState& shared_;
    size_t heap_;
  };

  template <typename Change>
  std::invoke_result_t<Change, Value::Ptr&, bool> edit(std::string_view key, ValueType type,
                                                       Event event, Texts members,
                                                       Change&& change) {
    const RetainedGrowth growth(shared(), key);
    auto [hash, slot] = locate_live(key);
    if (slot == nullptr) {
      Value::Ptr value = make_empty(type, key);
      const auto result = change(value, false);
      if (result) {
        install({hash, key}, std::move(value), {});
        note_change(key, event, size_t{result}, members);
      }
      return result;
    }
    if (KeyTable::value_at(slot)->type() != type) throw WrongType();
    // A replica's own client writes to the set that it has been shown.
    if (moment_->overdue == Overdue::kHide) [[unlikely]]
      expire_members({hash, key}, slot);
    const bool had_deadlines = KeyTable::value_at(slot)->has_member_deadlines();
    db_->publish(key, kAboutToChange, members);
    const KeyCounts::Shape before(*KeyTable::value_at(slot));
    const auto result = change(KeyTable::Loan(*slot).get(), true);
    Value& value = *KeyTable::value_at(slot);
    if (result) {
      if (had_deadlines || value.has_member_deadlines()) [[unlikely]]
        follow_member_deadlines({hash, key}, value, members, had_deadlines);
      shared().usage.note_change(value, moment_->now);
      note_change(key, event, size_t{result}, members);
    }
    finish_edit({hash, key}, value, before);
    return result;
  }

  KeyTable::Place locate_live(std::string_view key) {
    KeyTable::Place place = db_->keys_.locate(key);
    const Value* value = KeyTable::value_at(place.slot);
    if (value != nullptr && Database::is_timed(*value) &&
        expire_if_due({place.hash, key}, place.slot))
      place.slot = nullptr;
    return place;
  }
  Value* find_counted(std::string_view key);
  bool needs_view(const Value& value) const {
    return value.has_member_deadlines() && moment_->overdue != Overdue::kKeep &&
           has_due_members(value);
  }
  const Value* shown(const Value* value) const {
    return value != nullptr && needs_view(*value) ? &db_->views_.of(*value, moment_->now) : value;
  }
  bool is_frozen(std::string_view key) const {
    return shared().locks.is_locked(key, LockMode::kFrozen);
  }

  void expire_members(const Hashed& key, KeyTable::Slot slot);
  // True if more are due.
  bool expire_some_members(const Hashed& key, KeyTable::Slot slot);
  void follow_member_deadlines(const Hashed& key, const Value& set, Texts members,
                               bool had_deadlines);
  bool is_deleted_when_due(const Value& value) const;
  // These two tell whether the key is now as good as gone.
  bool expire_if_due(const Hashed& key, KeyTable::Slot slot);
  bool expire_key_if_due(const Value& value, const Hashed& key);

  void install(const Hashed& key, Value::Ptr value, Deadline deadline);
  void finish_edit(const Hashed& key, Value& value, KeyCounts::Shape before);
  void note_change(std::string_view key, Event event, size_t count = 1, Texts members = {}) {
    shared().changes += count;
    db_->publish(key, event, members);
  }
  void note_use(Value& value) const {
    if (moment_->touches) shared().usage.note_use(value, moment_->now, shared().environment.random);
  }

  Database* db_;
  const Moment* moment_;
  bool counts_;
};

}  // namespace venn
