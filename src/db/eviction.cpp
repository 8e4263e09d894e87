#include "venn/db/eviction.h"

#include <algorithm>

namespace venn {

bool EvictionPool::evict_one(EvictionPolicy policy, int64_t samples, int64_t now) {
  now_ = now;
  if (std::exchange(policy_, policy) != policy) victims_.clear();
  if (policy == EvictionPolicy::kNone) return false;
  for (;;) {
    // Redis carries a pool of good candidates between evictions. A wider sample does as well.
    if (victims_.empty()) choose_victims(2 * static_cast<size_t>(samples));
    if (victims_.empty()) return false;
    const Victim victim = std::move(victims_.back());
    victims_.pop_back();
    const Hashed key = victim.database->keys().hashed(victim.key);
    const Value* value = victim.database->keys().find(key);
    if (value == nullptr || value->stamp() != victim.stamp || !may_take(*value)) continue;
    victim.database->evict(key);
    return true;
  }
}

bool EvictionPool::takes_any_key() const {
  return policy_ == EvictionPolicy::kAllKeysLru || policy_ == EvictionPolicy::kAllKeysRandom ||
         policy_ == EvictionPolicy::kAllKeysLfu || policy_ == EvictionPolicy::kAllKeysLrm;
}

// Evicting a value that a snapshot has would free nothing.
bool EvictionPool::may_take(const Value& value) const {
  return (takes_any_key() || value.expires()) &&
         !keyspace_.shared().locks.is_locked(value.label(), LockMode::kInUse);
}

size_t EvictionPool::candidates_in(const Database& database) const {
  return takes_any_key() ? database.size() : database.deadlines().size();
}

int64_t EvictionPool::merit(const Database& database, const Value& value) const {
  switch (policy_) {
    case EvictionPolicy::kAllKeysLru:
    case EvictionPolicy::kVolatileLru:
    case EvictionPolicy::kAllKeysLrm:
    case EvictionPolicy::kVolatileLrm:
      return UsageRules::idle_milliseconds(value, now_);
    case EvictionPolicy::kAllKeysLfu:
    case EvictionPolicy::kVolatileLfu:
      return -int64_t{keyspace_.shared().usage.frequency(value, now_)};
    case EvictionPolicy::kVolatileTtl:
      return -database.deadline(value).value_or(INT64_MAX);
    default:
      return static_cast<int64_t>(keyspace_.shared().environment.random());
  }
}

void EvictionPool::sample(Database& database, size_t count) {
  const KeyTable& table = takes_any_key() ? database.keys() : database.deadlines().table();
  const size_t wanted = samples_.size() + count;
  const auto take = [&](const Value& entry) {
    const Value* value = takes_any_key() ? &entry : database.find(entry.label());
    prefetch(value);
    samples_.push_back({&database, value, 0});
  };
  if (count >= table.size()) {
    table.scan(0, SIZE_MAX, take);
    return;
  }
  uint64_t cursor = KeyTable::cursor_at(keyspace_.shared().environment.random());
  while (samples_.size() < wanted) cursor = table.scan(cursor, wanted - samples_.size(), take);
}

void EvictionPool::choose_victims(size_t samples_for_each) {
  constexpr size_t kVictims = 16;
  size_t candidates = 0;
  for (const Database& database : keyspace_) candidates += candidates_in(database);
  samples_.clear();
  for (Database& database : keyspace_) {
    if (const size_t own = candidates_in(database); own != 0)
      sample(database, 1 + (kVictims * samples_for_each * own / candidates));
  }
  std::erase_if(samples_, [&](const Sample& each) { return !may_take(*each.value); });
  if (samples_.empty()) return;
  for (Sample& each : samples_) each.merit = merit(*each.database, *each.value);

  const size_t count = std::clamp<size_t>(samples_.size() / samples_for_each, 1, kVictims);
  const auto best = std::span(samples_).last(count);
  std::ranges::nth_element(samples_, samples_.end() - std::ssize(best), {}, &Sample::merit);
  std::ranges::sort(best, {}, &Sample::merit);
  for (const Sample& each : best)
    victims_.push_back({each.database, std::string(each.value->label()), each.value->stamp()});
}

}  // namespace venn
