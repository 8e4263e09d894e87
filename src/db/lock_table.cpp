#include "venn/db/lock_table.h"

#include <algorithm>
#include <utility>

namespace venn {

bool LockTable::has_holder(std::string_view key, LockMode mode) const {
  const auto found = entries_.find(key);
  return (found != entries_.end() && found->second.count(mode) != 0) ||
         std::ranges::any_of(wide_, [&](const Entry& wide) {
           return wide.count(mode) != 0 && covers_any(wide, {&key, 1});
         });
}

bool LockTable::covers_any(const Entry& wide, Texts keys) const {
  const TextHash hash = entries_.hash_function();
  return std::ranges::any_of(keys, [&](auto key) { return wide.keys.may_have(hash(key)); });
}

bool LockTable::admit(Owner& owner, const KeyAccess& access, Defers defers) {
  const auto has_one_ahead = [&](const Queue& queue) {
    return !queue.empty() && (owner.ticket_ == 0 || queue.begin()->first < owner.ticket_);
  };
  const auto is_awaited = [&](const Entry& entry) {
    return has_one_ahead(entry.commands) || has_one_ahead(entry.lockers);
  };
  const auto goes_after = [&](const Entry& entry) {
    return defers != Defers::kToNobody && is_awaited(entry);
  };
  bool must_wait = false;
  const auto wait_if = [&](bool is_taken, Entry& entry) {
    if (is_taken) enqueue(owner, entry, defers);
    must_wait |= is_taken;
  };
  const auto look_at = [&](const Keys& keys, LockMode obstacle, uint32_t own) {
    for (Entry& wide : wide_) {
      const bool is_taken = wide.count(obstacle) != 0 && wide.last_holder != &owner;
      wait_if((is_taken || goes_after(wide)) && covers_any(wide, keys), wide);
    }
    for (const std::string_view key : keys) {
      const auto found = entries_.find(key);
      if (found == entries_.end()) continue;
      Entry& entry = found->second;
      wait_if(entry.count(obstacle) > own || goes_after(entry), entry);
    }
  };
  look_at(access.written, LockMode::kNoWriters, owner.excludes_writers_ ? 1 : 0);
  look_at(access.read, LockMode::kExclusive, 0);
  wait_if((access.sees_all && is_keyspace_locked(LockMode::kExclusive)) ||
              (access.changes_all && is_keyspace_locked(LockMode::kNoWriters)) ||
              (defers == Defers::kOnTheKeyspaceToo && (is_quiescing_ || is_awaited(keyspace_))),
          keyspace_);
  if (!must_wait) leave_queues(owner);
  return !must_wait;
}

// An owner keeps its ticket until its request ends.
void LockTable::enqueue(Owner& owner, Entry& entry, Defers defers) {
  if (owner.ticket_ == 0) owner.ticket_ = ++last_ticket_;
  // One that wants the whole keyspace never pauses, so it is like a command there.
  const bool is_locker =
      &entry == &keyspace_ ? defers == Defers::kOnTheKeyspaceToo : defers != Defers::kToNobody;
  if (!(is_locker ? entry.lockers : entry.commands).emplace(owner.ticket_, &owner).second) return;
  owner.awaited_.push_back(&entry);
  ++obstacles_;
}

void LockTable::lock(Owner& owner, Texts keys, LockMode mode) {
  constexpr size_t kFewestForAWideLock = 1024;
  if (keys.size() >= kFewestForAWideLock) {
    Entry& wide = wide_.emplace_back();
    wide.keys = BloomFilter(keys.size());
    for (const std::string_view key : keys) wide.keys.add(entries_.hash_function()(key));
    lock(owner, wide, mode);
    return;
  }
  for (const std::string_view key : keys) {
    auto& [name, entry] = *entries_.try_emplace(std::string(key)).first;
    entry.key = name;
    lock(owner, entry, mode);
  }
  owner.excludes_writers_ |= mode != LockMode::kInUse;
}

void LockTable::lock(Owner& owner, Entry& entry, LockMode mode) {
  if (std::exchange(entry.last_holder, &owner) == &owner) return;  // it names the key twice
  for (size_t weaker = 0; weaker <= static_cast<size_t>(mode); ++weaker) ++entry.holders.at(weaker);
  owner.locked_.emplace_back(&entry, mode);
  obstacles_ += mode != LockMode::kInUse ? 1U : 0U;
}

void LockTable::leave_queues(Owner& owner) {
  for (Entry* entry : std::exchange(owner.awaited_, {})) {
    if (entry->commands.erase(owner.ticket_) == 0) entry->lockers.erase(owner.ticket_);
    --obstacles_;
    pass_on(*entry);
  }
}

void LockTable::release(Owner& owner) {
  leave_queues(owner);
  for (const auto& [entry, mode] : std::exchange(owner.locked_, {})) {
    for (size_t weaker = 0; weaker <= static_cast<size_t>(mode); ++weaker)
      --entry->holders.at(weaker);
    entry->last_holder = nullptr;
    if (mode != LockMode::kInUse) {
      --obstacles_;
      for (const auto& [ticket, waiter] : entry->commands) waiter->wake();
    }
    pass_on(*entry);
  }
  owner.ticket_ = 0;
  owner.excludes_writers_ = false;
}

void LockTable::quiesce(bool is_wanted) {
  if (std::exchange(is_quiescing_, is_wanted) && !is_wanted) pass_on(keyspace_);
}

void LockTable::pass_on(Entry& entry) {
  if (!entry.lockers.empty()) entry.lockers.begin()->second->wake();
  if (&entry == &keyspace_ || entry.has_waiters() || entry.count(LockMode::kInUse) != 0) return;
  if (entry.keys.is_unused()) {
    entries_.erase(entries_.find(entry.key));
  } else {
    wide_.remove_if([&](const Entry& wide) { return &wide == &entry; });
  }
}

}  // namespace venn
