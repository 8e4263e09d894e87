#include "venn/db/database_handle.h"

namespace venn {

Value* DatabaseHandle::find_counted(std::string_view key) {
  Value* const value = KeyTable::value_at(locate_live(key).slot);
  if (!counts_) return value;
  ++(value != nullptr ? shared().stats.hits : shared().stats.misses);
  if (value == nullptr) db_->publish(key, kMissed);
  return value;
}

const Value* DatabaseHandle::read(std::string_view key) {
  Value* const value = find_counted(key);
  if (value != nullptr) note_use(*value);
  return shown(value);
}

const Value* DatabaseHandle::read(std::string_view key, ValueType type) {
  const Value* value = read(key);
  if (value != nullptr && value->type() != type) throw WrongType();
  return value;
}

std::optional<std::string_view> DatabaseHandle::read_string(std::string_view key) {
  const Value* value = read(key, ValueType::kString);
  return value != nullptr ? std::optional(value->payload()) : std::nullopt;
}

size_t DatabaseHandle::set_member_deadlines(std::string_view key, Texts members, int64_t deadline,
                                            ValueType type) {
  const Event event = deadline == kForever ? kMemberDeadlinesCleared : kMemberDeadlinesSet;
  return edit(key, type, event, members, [&](Value::Ptr& value, bool) {
    if (value->is_set()) return Set(value, shared().sets).set_deadlines(members, deadline);
    Hash(value, shared().sets).set_deadlines(members, deadline);
    return members.size();
  });
}

size_t DatabaseHandle::remove_fields(std::string_view key, Texts fields) {
  return edit_hash(key, kMembersRemoved, fields, [&](Hash hash) {
    size_t removed = 0;
    for (const std::string_view field : fields) removed += hash.remove(field) ? 1U : 0U;
    return removed;
  });
}

void DatabaseHandle::swap_edited(Value::Ptr& edited, size_t changes) {
  const std::string key(edited->label());
  edit(key, edited->type(), kEdited, {}, [&](Value::Ptr& value, bool) {
    edited = Value::replace(value, std::move(edited));
    return changes;
  });
}

void DatabaseHandle::put(Value::Ptr value, Deadline deadline) {
  if (is_empty_collection(*value)) {
    erase(value->label());
    return;
  }
  const Hashed key = db_->keys_.hashed(value->label());
  install(key, std::move(value), deadline);
  note_change(key.text, kStored);
}

void DatabaseHandle::install(const Hashed& key, Value::Ptr value, Deadline deadline) {
  db_->publish(key.text, kAboutToChange);
  KeyTable::Slot slot = db_->keys_.slot(key);
  if (shared().usage.note_arrival(*value, KeyTable::value_at(slot), moment_->now)) note_use(*value);
  db_->install(key, slot, std::move(value), deadline, moment_->overdue == Overdue::kHide);
}

Value::Ptr DatabaseHandle::take(std::string_view key) {
  const KeyTable::Place place = locate_live(key);
  if (place.slot == nullptr) return nullptr;
  db_->publish(key, kAboutToChange);
  Value::Ptr value = db_->unlink({place.hash, key});
  note_change(key, kDeleted);
  return value;
}

// Its due members go with it. Removing them first could take long, and take memory.
bool DatabaseHandle::erase(std::string_view key) {
  const KeyTable::Place place = db_->keys_.locate(key);
  const Value* const value = KeyTable::value_at(place.slot);
  if (value == nullptr) return false;
  if (Database::is_timed(*value) && expire_key_if_due(*value, {place.hash, key})) return false;
  ++shared().changes;
  db_->drop({place.hash, key}, kDeleted);
  return true;
}

Value::Ptr DatabaseHandle::detach(std::string_view key) {
  KeyTable::Slot slot = db_->keys_.locate(key).slot;
  const Value* value = KeyTable::value_at(slot);
  if (value == nullptr || is_expired(*value)) return nullptr;
  if (needs_view(*value)) return db_->views_.detach(*value, moment_->now);
  return Value::detach(KeyTable::Loan(*slot).get());
}

void DatabaseHandle::set_deadline(std::string_view key, Deadline deadline) {
  auto [hash, slot] = db_->keys_.locate(key);
  Value& value = *KeyTable::value_at(slot);
  if (!deadline && !value.expires()) return;
  db_->publish(key, kAboutToChange);
  deadline ? db_->deadlines_.set({hash, key}, *deadline, moment_->overdue == Overdue::kHide)
           : db_->deadlines_.erase({hash, key});
  value.set_expires(deadline.has_value());
  note_use(value);
  shared().usage.note_change(value, moment_->now);
  note_change(key, kDeadlineChanged);
}

void DatabaseHandle::set_stamp(std::string_view key, uint32_t stamp) {
  if (Value* value = KeyTable::value_at(db_->keys_.locate(key).slot)) value->set_stamp(stamp);
}

void DatabaseHandle::finish_edit(const Hashed& key, Value& value, KeyCounts::Shape before) {
  note_use(value);
  const KeyCounts::Shape after(value);
  db_->counts_.replace(before, after);
  if (after.size_bits != 0 || !is_empty_collection(value)) return;
  const Value::Ptr emptied = db_->unlink(key);
  db_->publish(key.text, kEmptied);
}

}  // namespace venn
