#include "venn/db/database.h"

#include "venn/core/frequency.h"

namespace venn {
namespace {

constexpr int64_t kDayMilliseconds = 86'400'000;
constexpr int64_t kMaxClockStep = kDayMilliseconds;
// Leaves a key months in which to age before its stamp wraps.
constexpr int64_t kMaxSettableIdle = 400 * kDayMilliseconds;

bool is_empty_set(const Value& value) { return value.is_set() && SetView(&value).empty(); }

}  // namespace

Database::Database(size_t index, SharedState& shared)
    : index_(index),
      shared_(shared),
      keys_(shared.environment.hasher),
      deadlines_(shared.environment.hasher),
      expiring_sets_(shared.environment.hasher),
      views_(shared) {}

const Value* Database::read(std::string_view key) {
  Value* value = KeyTable::value_at(locate_live(key).slot);
  ++(value != nullptr ? shared_.stats.hits : shared_.stats.misses);
  if (value != nullptr) note_use(*value);
  return shown(value);
}

SetView Database::read_set(std::string_view key) {
  const Value* value = read(key);
  if (value != nullptr && !value->is_set()) throw WrongType();
  return SetView(value);
}

std::optional<std::string_view> Database::read_string(std::string_view key) {
  const Value* value = read(key);
  if (value == nullptr) return {};
  if (value->is_set()) throw WrongType();
  return value->payload();
}

void Database::put(Value::Ptr value, Deadline deadline) {
  if (is_empty_set(*value)) {
    erase(value->label());
    return;
  }
  const Hashed key = keys_.hashed(value->label());
  install(key, std::move(value), deadline);
  note_change(key.text, kStored);
}

void Database::install(const Hashed& key, Value::Ptr value, Deadline deadline) {
  shared_.feed.publish(*this, key.text, kAboutToChange);
  KeyTable::Slot slot = keys_.slot(key);
  note_arrival(*value, KeyTable::value_at(slot));
  value->set_expires(deadline.has_value());
  counts_.add(KeyCounts::Shape(*value));
  if (slot != nullptr && KeyTable::value_at(slot)->has_member_deadlines())
    forget_member_deadlines(key);
  if (value->has_member_deadlines()) follow_member_deadlines(key, *value, false, {});
  if (slot != nullptr) {
    KeyTable::Loan old(*slot);
    counts_.remove(KeyCounts::Shape(*old.value));
    if (old.value->expires() && !deadline) deadlines_.erase(key);
    shared_.reclaimer.discard(std::exchange(old.value, std::move(value)));
  } else {
    keys_.insert(key.hash, std::move(value));
    if (slots_) slots_->add(key);
  }
  if (deadline) deadlines_.set(key, *deadline, shared_.overdue == Overdue::kHide);
}

Value::Ptr Database::take(std::string_view key) {
  const KeyTable::Place place = locate_live(key);
  if (place.slot == nullptr) return nullptr;
  shared_.feed.publish(*this, key, kAboutToChange);
  Value::Ptr value = unlink({place.hash, key});
  note_change(key, kDeleted);
  shared_.reclaimer.leave_pinned(value);
  return value;
}

bool Database::erase(std::string_view key) {
  const KeyTable::Place place = locate_live(key);
  if (place.slot == nullptr) return false;
  ++shared_.changes;
  drop({place.hash, key}, kDeleted);
  return true;
}

void Database::clear() {
  shared_.feed.publish(*this, {}, kAboutToFlush);
  // Even a flush of nothing counts: a writable replica may have keys of its own.
  shared_.changes += std::max<size_t>(size(), 1);
  shared_.reclaimer.discard(KeyTable(std::move(keys_)));
  shared_.reclaimer.discard(deadlines_.clear());
  shared_.reclaimer.discard(expiring_sets_.clear());
  views_.clear();
  if (slots_) slots_->clear(shared_.reclaimer);
  counts_ = {};
}

void Database::swap_data(Database& other) {
  for (const Database* each : {this, &other}) each->shared_.feed.publish(*each, {}, kAboutToFlush);
  keys_.swap(other.keys_);
  deadlines_.swap(other.deadlines_);
  expiring_sets_.swap(other.expiring_sets_);
  views_.clear();
  other.views_.clear();
  slots_.swap(other.slots_);
  std::swap(counts_, other.counts_);
  shared_.changes += std::max<size_t>(size(), 1);
}

Deadline Database::deadline(const Value& value) const {
  if (!value.expires()) return {};
  return deadlines_.of(keys_.hashed(value.label()));
}

int64_t Database::lives_until(const Value& value) const {
  const int64_t own = deadline(value).value_or(kForever);
  const int64_t last_members = SetView(&value).last_deadline();
  return last_members == kForever ? own : std::min(own, last_members - 1);
}

bool Database::is_expired(const Value& value) const {
  if (shared_.overdue == Overdue::kKeep || !is_overdue(value)) return false;
  return !is_deleted_when_due(value) || !shared_.held.contains(value.label());
}

bool Database::is_deleted_when_due(const Value& value) const {
  if (shared_.overdue == Overdue::kDelete) return true;
  return value.expires() && deadlines_.is_local(keys_.hashed(value.label()));
}

void Database::set_deadline(std::string_view key, Deadline deadline) {
  const Hashed hashed = keys_.hashed(key);
  Value& value = *KeyTable::value_at(keys_.slot(hashed));
  if (!deadline && !value.expires()) return;
  shared_.feed.publish(*this, key, kAboutToChange);
  deadline ? deadlines_.set(hashed, *deadline, shared_.overdue == Overdue::kHide)
           : deadlines_.erase(hashed);
  value.set_expires(deadline.has_value());
  note_use(value);
  note_write(value);
  note_change(key, kDeadlineChanged);
}

size_t Database::memory_usage(const Value& value) const {
  constexpr size_t kSlot = sizeof(*KeyTable::Slot());
  const size_t own = kSlot + value.memory_usage();
  return value.expires() ? own + kSlot + deadlines_.memory_usage(keys_.hashed(value.label())) : own;
}

int64_t Database::idle_milliseconds(const Value& value) const {
  constexpr int64_t kMask = (int64_t{1} << Value::kStampBits) - 1;
  const int64_t ticks = ((shared_.now / kStampMilliseconds) - value.stamp()) & kMask;
  // A stamp that seems to lie just ahead is a recent one, from before the clock stepped back.
  return ticks > kMask - (kMaxClockStep / kStampMilliseconds) ? 0 : ticks * kStampMilliseconds;
}

void Database::set_idle_milliseconds(std::string_view key, int64_t idle) {
  if (Value* value = KeyTable::value_at(keys_.slot(keys_.hashed(key))))
    stamp(*value, std::min(idle, kMaxSettableIdle));
}

uint32_t Database::frequency(const Value& value) const {
  return Frequency(value.stamp()).count(minute(), shared_.usage.decay_minutes);
}

void Database::set_frequency(std::string_view key, uint32_t count) {
  if (Value* value = KeyTable::value_at(keys_.slot(keys_.hashed(key))))
    value->set_stamp(Frequency(count, minute()).bits());
}

void Database::count_use(Value& value) const {
  const UsageRules& rules = shared_.usage;
  const Frequency used =
      Frequency(value.stamp())
          .used(minute(), rules.decay_minutes, rules.log_factor, shared_.environment.random);
  value.set_stamp(used.bits());
}

// A count stays with a key that is overwritten, and goes along with a value that is moved.
void Database::note_arrival(Value& value, const Value* replaced) const {
  if (!shared_.usage.counts_uses) {
    stamp(value);
    return;
  }
  if (value.stamp() != 0) return;
  if (replaced == nullptr) {
    value.set_stamp(Frequency(Frequency::kInitial, minute()).bits());
    return;
  }
  value.set_stamp(replaced->stamp());
  note_use(value);
}

void Database::evict(const Hashed& key) {
  ++shared_.stats.evicted;
  drop(key, kEvicted);
}

void Database::drop(const Hashed& key, Event event) {
  shared_.feed.publish(*this, key.text, kAboutToChange);
  Value::Ptr value = unlink(key);
  shared_.feed.publish(*this, key.text, event);
  shared_.reclaimer.discard(std::move(value));
}

bool Database::expire_some(size_t count) {
  if (!deadlines_.may_have_due(shared_.now)) return false;
  for (const std::string& key : deadlines_.sweep(shared_.now, count)) locate_live(key);
  return true;
}

bool Database::expire_if_due(const Hashed& key, KeyTable::Slot slot) {
  const Value& value = *KeyTable::value_at(slot);
  if (!value.expires() && !has_due_members(value)) return false;
  if (expire_key_if_due(value, key)) return true;
  if (shared_.overdue == Overdue::kDelete && !shared_.held.contains(key.text))
    expire_members(key, slot);
  return false;
}

bool Database::expire_key_if_due(const Value& value, const Hashed& key) {
  if (!is_expired(value)) return false;
  if (!is_deleted_when_due(value)) return true;
  if (lives_until(value) == deadline(value)) {
    ++shared_.stats.expired;
    drop(key, kExpired);
  } else {
    shared_.stats.expired_members += SetView(&value).size();
    drop(key, kMembersExpired);
  }
  return true;
}

void Database::finish_edit(const Hashed& key, Value& value, KeyCounts::Shape before) {
  note_use(value);
  const KeyCounts::Shape after(value);
  counts_.replace(before, after);
  if (after.size_bits != 0 || !value.is_set()) return;
  const Value::Ptr emptied = unlink(key);
  shared_.feed.publish(*this, key.text, kEmptied);
}

Value::Ptr Database::unlink(const Hashed& key) {
  Value::Ptr value = keys_.take(key);
  if (slots_) slots_->remove(key, keys_);
  counts_.remove(KeyCounts::Shape(*value));
  if (value->expires()) deadlines_.erase(key);
  if (value->has_member_deadlines()) forget_member_deadlines(key);
  return value;
}

}  // namespace venn
