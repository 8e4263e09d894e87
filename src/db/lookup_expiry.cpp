// The part of DatabaseHandle that sees to keys and members whose deadline has come.
#include "venn/db/database_handle.h"

namespace venn {

bool DatabaseHandle::is_deleted_when_due(const Value& value) const {
  if (moment_->overdue == Overdue::kDelete) return true;
  return value.expires() && db_->deadlines_.is_local(db_->keys_.hashed(value.label()));
}

bool DatabaseHandle::expire_some(size_t count) {
  if (!db_->deadlines_.may_have_due(moment_->now)) return false;
  for (const std::string& key : db_->deadlines_.sweep(moment_->now, count)) locate_live(key);
  return true;
}

bool DatabaseHandle::expire_if_due(const Hashed& key, KeyTable::Slot slot) {
  const Value& value = *KeyTable::value_at(slot);
  if (!value.expires() && !has_due_members(value)) return false;
  if (expire_key_if_due(value, key)) return true;
  if (moment_->overdue == Overdue::kDelete && !is_frozen(key.text)) expire_members(key, slot);
  return false;
}

bool DatabaseHandle::expire_key_if_due(const Value& value, const Hashed& key) {
  if (!is_expired(value)) return false;
  // The transaction that has frozen it has an earlier moment, at which it lives.
  if (!is_deleted_when_due(value) || is_frozen(key.text)) return true;
  const bool is_own_deadline = db_->lives_until(value) == deadline(value);
  is_own_deadline ? ++shared().stats.expired : shared().stats.expired_members += size_of(value);
  db_->drop(key, is_own_deadline ? kExpired : kMembersExpired);
  return true;
}

bool DatabaseHandle::clear_some_due_members(std::string_view key) {
  auto [hash, slot] = db_->keys_.locate(key);
  const Value* set = KeyTable::value_at(slot);
  if (set == nullptr || !needs_view(*set) || expire_key_if_due(*set, {hash, key})) return false;
  if (moment_->overdue == Overdue::kHide) return db_->views_.prepare_some(*set, moment_->now);
  return !is_frozen(key) && expire_some_members({hash, key}, slot);
}

void DatabaseHandle::expire_members(const Hashed& key, KeyTable::Slot slot) {
  if (!has_due_members(*KeyTable::value_at(slot))) return;
  while (expire_some_members(key, slot)) {
  }
}

// Some member must be left that is not due.
bool DatabaseHandle::expire_some_members(const Hashed& key, KeyTable::Slot slot) {
  const RetainedGrowth growth(shared(), key.text);
  db_->publish(key.text, kAboutToChange);
  const KeyCounts::Shape before(*KeyTable::value_at(slot));
  const std::vector<std::string> due =
      remove_some_due(KeyTable::Loan(*slot).get(), shared().sets, moment_->now);
  const std::vector<std::string_view> members(due.begin(), due.end());
  const Value& set = *KeyTable::value_at(slot);
  db_->counts_.replace(before, KeyCounts::Shape(set));
  follow_member_deadlines(key, set, members, true);
  shared().stats.expired_members += members.size();
  db_->publish(key.text, kMembersExpired, members);
  return has_due_members(set);
}

bool DatabaseHandle::sweep_members(size_t count) {
  if (moment_->overdue != Overdue::kDelete) return false;
  std::vector<std::string>& sets = db_->sets_to_clear_;
  if (sets.empty()) {
    if (!db_->may_have_due_members(moment_->now)) return false;
    sets = db_->expiring_sets_.sweep(db_->keys_, moment_->now, count);
  }
  // A set with more than a step's worth stays for the next call.
  while (!sets.empty() && !clear_some_due_members(sets.back())) sets.pop_back();
  return true;
}

void DatabaseHandle::follow_member_deadlines(const Hashed& key, const Value& set, Texts members,
                                             bool had_deadlines) {
  db_->follow_member_deadlines(key, set, had_deadlines);
  db_->views_.follow(set, members, moment_->now);
}

}  // namespace venn
