#include "venn/db/database.h"

#include <algorithm>
#include <utility>

namespace venn {

Database::Database(size_t index, SharedState& shared)
    : index_(index),
      shared_(shared),
      keys_(shared.environment.hasher),
      deadlines_(shared.environment.hasher),
      views_(shared) {}

Deadline Database::deadline(const Value& value) const {
  if (!value.expires()) return {};
  return deadlines_.of(keys_.hashed(value.label()));
}

int64_t Database::lives_until(const Value& value) const {
  const int64_t own = deadline(value).value_or(kForever);
  const int64_t last_members = SetView(&value).last_deadline();
  return last_members == kForever ? own : std::min(own, last_members - 1);
}

size_t Database::memory_usage(const Value& value) const {
  constexpr size_t kSlot = sizeof(*KeyTable::Slot());
  const size_t own = kSlot + value.memory_usage();
  return value.expires() ? own + kSlot + deadlines_.memory_usage(keys_.hashed(value.label())) : own;
}

void Database::install(const Hashed& key, KeyTable::Slot slot, Value::Ptr value, Deadline deadline,
                       bool is_local) {
  value->set_expires(deadline.has_value());
  counts_.add(KeyCounts::Shape(*value));
  const bool had_deadlines = slot != nullptr && KeyTable::value_at(slot)->has_member_deadlines();
  if (had_deadlines) views_.drop(key.text);
  if (had_deadlines || value->has_member_deadlines())
    follow_member_deadlines(key, *value, had_deadlines);
  if (slot != nullptr) {
    KeyTable::Loan old(*slot);
    counts_.remove(KeyCounts::Shape(*old.value));
    if (old.value->expires() && !deadline) deadlines_.erase(key);
    discard(std::exchange(old.value, std::move(value)));
  } else {
    keys_.insert(key.hash, std::move(value));
    if (slots_) slots_->add(key);
  }
  if (deadline) deadlines_.set(key, *deadline, is_local);
}

// The set has deadlines, or has had some.
void Database::follow_member_deadlines(const Hashed& key, const Value& set, bool had_deadlines) {
  if (!set.has_member_deadlines()) {
    expiring_sets_.remove(key, keys_);
    return;
  }
  if (!had_deadlines) expiring_sets_.add(key);
  expiring_sets_.note_deadline(SetView(&set).first_deadline());
}

void Database::evict(const Hashed& key) {
  ++shared_.stats.evicted;
  drop(key, kEvicted);
}

void Database::drop(const Hashed& key, Event event) {
  publish(key.text, kAboutToChange);
  Value::Ptr value = unlink(key);
  shared_.feed.publish(*this, key.text, event, {}, value.get());
  discard(std::move(value));
}

Value::Ptr Database::unlink(const Hashed& key) {
  Value::Ptr value = keys_.take(key);
  if (slots_) slots_->remove(key, keys_);
  counts_.remove(KeyCounts::Shape(*value));
  if (value->expires()) deadlines_.erase(key);
  if (value->has_member_deadlines()) {
    expiring_sets_.remove(key, keys_);
    views_.drop(key.text);
  }
  return value;
}

void Database::discard(Value::Ptr value) {
  if (shared_.locks.is_locked(value->label(), LockMode::kInUse)) [[unlikely]]
    shared_.reclaimer.note_retained(value->memory_usage());
  shared_.reclaimer.discard(std::move(value));
}

void Database::clear() {
  publish({}, kAboutToFlush);
  // Even a flush of nothing counts: a writable replica may have keys of its own.
  shared_.changes += std::max<size_t>(size(), 1);
  shared_.reclaimer.discard(KeyTable(std::move(keys_)));
  shared_.reclaimer.discard(deadlines_.clear());
  expiring_sets_ = {};
  views_.clear();
  if (slots_) slots_->clear(shared_.reclaimer);
  counts_ = {};
}

void Database::swap_data(Database& other) {
  for (Database* each : {this, &other}) {
    each->publish({}, kAboutToFlush);
    each->views_.clear();
  }
  keys_.swap(other.keys_);
  deadlines_.swap(other.deadlines_);
  std::swap(expiring_sets_, other.expiring_sets_);
  slots_.swap(other.slots_);
  std::swap(counts_, other.counts_);
  shared_.changes += std::max<size_t>(size(), 1);
}

}  // namespace venn
