// The part of Database that sees to members whose deadline has come.

#include "venn/db/database.h"

namespace venn {

size_t Database::set_member_deadlines(std::string_view key, Texts members, int64_t deadline) {
  const Event event = deadline == kForever ? kMemberDeadlinesCleared : kMemberDeadlinesSet;
  return edit(key, Encoding::kIntset, event, members, [&](Value::Ptr& value, bool) {
    return Set(value, shared_.sets).set_deadlines(members, deadline);
  });
}

const Value* Database::without_due_members(const Value& set) const {
  return shared_.overdue != Overdue::kKeep && has_due_members(set) ? &views_.of(set) : &set;
}

bool Database::clear_some_due_members(std::string_view key) {
  const KeyTable::Place place = keys_.locate(key);
  const Value* set = KeyTable::value_at(place.slot);
  if (set == nullptr || !has_due_members(*set) || shared_.overdue == Overdue::kKeep) return false;
  if (expire_key_if_due(*set, {place.hash, key})) return false;
  if (shared_.overdue == Overdue::kHide) return views_.prepare_some(*set);
  return !shared_.held.contains(key) && expire_some_members({place.hash, key}, place.slot);
}

void Database::expire_members(const Hashed& key, KeyTable::Slot slot) {
  if (!has_due_members(*KeyTable::value_at(slot))) return;
  while (expire_some_members(key, slot)) {
  }
}

// Some member must be left that is not due.
bool Database::expire_some_members(const Hashed& key, KeyTable::Slot slot) {
  shared_.feed.publish(*this, key.text, kAboutToChange);
  const KeyCounts::Shape before(*KeyTable::value_at(slot));
  const std::vector<std::string> due = change_in_place(slot, [&](Value::Ptr& value, bool) {
    return Set(value, shared_.sets).remove_due(shared_.now, Set::kDueInAStep);
  });
  const std::vector<std::string_view> members(due.begin(), due.end());
  const Value& set = *KeyTable::value_at(slot);
  counts_.replace(before, KeyCounts::Shape(set));
  follow_member_deadlines(key, set, true, members);
  shared_.stats.expired_members += members.size();
  shared_.feed.publish(*this, key.text, kMembersExpired, members);
  return has_due_members(set);
}

bool Database::sweep_members(size_t count) {
  if (shared_.overdue != Overdue::kDelete) return false;
  if (sets_to_clear_.empty()) {
    if (!may_have_due_members()) return false;
    sets_to_clear_ = expiring_sets_.sweep(shared_.now, count);
  }
  // A set with more than a step's worth stays for the next call.
  while (!sets_to_clear_.empty() && !clear_some_due_members(sets_to_clear_.back()))
    sets_to_clear_.pop_back();
  return true;
}

void Database::follow_member_deadlines(const Hashed& key, const Value& set, bool had_deadlines,
                                       Texts members) {
  if (set.has_member_deadlines()) {
    // As for a key, this is the last moment at which nothing is due.
    expiring_sets_.set(key, set.member_deadlines().earliest() - 1, false);
    views_.follow(set, members);
  } else if (had_deadlines) {
    forget_member_deadlines(key);
  }
}

void Database::forget_member_deadlines(const Hashed& key) {
  expiring_sets_.erase(key);
  views_.drop(key.text);
}

}  // namespace venn
