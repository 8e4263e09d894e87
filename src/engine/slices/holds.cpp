#include "venn/engine/slices/holds.h"

#include <algorithm>

namespace venn {
namespace {

void count_in(TextCounts& counts, std::vector<std::string>& record, const Keys& keys) {
  for (const std::string_view key : keys) counts.add(record.emplace_back(key));
}

void count_out(TextCounts& counts, std::vector<std::string>& record) {
  for (const std::string& key : std::exchange(record, {})) counts.remove(key);
}

}  // namespace

Holds::Holds(Keyspace& keyspace, Scheduler& scheduler)
    : keyspace_(keyspace),
      scheduler_(scheduler),
      held_(keyspace.shared().held),
      written_(keyspace.shared().environment.hasher),
      guarded_(keyspace.shared().environment.hasher),
      detained_(keyspace.shared().environment.hasher),
      wanted_(keyspace.shared().environment.hasher) {}

bool Holds::admits(Claim& claim, const KeyAccess& access, Entry entry) {
  const bool wants_all =
      (access.sees_all && has_writers()) || (access.changes_all && has_transactions());
  const Keys wanted = contested(claim, access, entry);

  if (wants_all || !wanted.empty() || must_defer(claim, access, entry)) {
    join_line(claim, wanted, wants_all);
    return false;
  }
  leave_line(claim);
  return true;
}

Keys Holds::contested(const Claim& claim, const KeyAccess& access, Entry entry) const {
  // Two jobs that guard each other's destination must not wait for each other.
  const bool heeds_guards = entry != Entry::kLastStep && claim.guarded_.empty();
  const bool would_hold = entry == Entry::kTransaction || entry == Entry::kHeavyTransaction;
  Keys found;
  for (const std::string_view key : access.written) {
    if (held_.contains(key) || (heeds_guards && guarded_.contains(key))) found.push_back(key);
  }
  for (const std::string_view key : access.read) {
    // Looking up an expired key deletes it, so that is a change too.
    const bool would_change = held_.contains(key) && is_overdue(key);
    if (written_.contains(key) || would_change || (would_hold && detained_.contains(key)))
      found.push_back(key);
  }
  return found;
}

bool Holds::is_overdue(std::string_view key) const {
  return std::ranges::any_of(keyspace_, [&](const Database& database) {
    const Value* value = database.has_deadlines() ? database.find(key) : nullptr;
    return value != nullptr && (database.is_overdue(*value) || database.has_due_members(*value));
  });
}

bool Holds::has_one_ahead(const std::set<uint64_t>& places, const Claim& claim) {
  return !places.empty() && (claim.place_ == 0 || *places.begin() < claim.place_);
}

bool Holds::is_wanted_ahead(const Claim& claim, const Keys& keys) const {
  return !wanted_.empty() && std::ranges::any_of(keys, [&](std::string_view key) {
    const auto found = wanted_.find(key);
    return found != wanted_.end() && has_one_ahead(found->second, claim);
  });
}

bool Holds::must_defer(const Claim& claim, const KeyAccess& access, Entry entry) const {
  if (entry != Entry::kTransaction && entry != Entry::kHeavyTransaction) return false;
  const bool is_all_wanted = wants_stillness_ || has_one_ahead(wanting_all_, claim);
  return (entry == Entry::kHeavyTransaction && is_all_wanted) ||
         is_wanted_ahead(claim, access.read) || is_wanted_ahead(claim, access.written);
}

void Holds::hold(Claim& claim, const KeyAccess& access) {
  // A held key does not expire, so those that are already due must go first.
  for (Database& database : keyspace_) {
    if (!database.has_deadlines()) continue;
    for (const std::string_view key : access.read) database.peek(key);
    for (const std::string_view key : access.written) database.peek(key);
  }
  count_in(held_, claim.held_, access.read);
  count_in(held_, claim.held_, access.written);
  count_in(written_, claim.written_, access.written);
  claim.is_holding_ = true;
  ++transactions_;
  ++claims_;
}

void Holds::detain(Claim& claim, const Keys& keys) {
  count_in(held_, claim.held_, keys);
  count_in(detained_, claim.detained_, keys);
  if (!keys.empty()) ++claims_;
}

void Holds::guard(Claim& claim, const Keys& keys) {
  if (keys.empty() || !claim.guarded_.empty() || is_wanted_ahead(claim, keys)) return;
  count_in(guarded_, claim.guarded_, keys);
  ++claims_;
}

// A claim keeps its place until its request ends.
void Holds::join_line(Claim& claim, const Keys& wanted, bool wants_all) {
  if (claim.place_ == 0) claim.place_ = ++last_place_;
  if (!std::exchange(claim.is_in_line_, true)) ++claims_;
  if (wants_all) wanting_all_.insert(claim.place_);
  for (const std::string_view key : wanted) {
    if (const auto [name, is_new] = claim.wanted_.emplace(key); is_new)
      wanted_[*name].insert(claim.place_);
  }
}

void Holds::leave_line(Claim& claim) {
  if (!std::exchange(claim.is_in_line_, false)) return;
  for (const std::string& key : std::exchange(claim.wanted_, {})) {
    const auto found = wanted_.find(key);
    found->second.erase(claim.place_);
    if (found->second.empty()) wanted_.erase(found);
  }
  wanting_all_.erase(claim.place_);
  --claims_;
  scheduler_.wake_all();
}

void Holds::release(Claim& claim) {
  if (claim.is_empty()) return;
  leave_line(claim);
  claim.place_ = 0;
  if (std::exchange(claim.is_holding_, false)) {
    --transactions_;
    --claims_;
  }
  if (!claim.guarded_.empty()) --claims_;
  if (!claim.detained_.empty()) --claims_;
  count_out(detained_, claim.detained_);
  count_out(held_, claim.held_);
  count_out(written_, claim.written_);
  count_out(guarded_, claim.guarded_);
  scheduler_.wake_all();
}

}  // namespace venn
