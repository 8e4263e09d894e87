#include "venn/db/eviction.h"

namespace venn {
namespace {

bool takes_any_key(EvictionPolicy policy) {
  return policy == EvictionPolicy::kAllKeysLru || policy == EvictionPolicy::kAllKeysRandom;
}

// The higher, the sooner it goes.
int64_t merit(EvictionPolicy policy, const Database& database, const Value& value, Random& random) {
  switch (policy) {
    case EvictionPolicy::kAllKeysLru:
    case EvictionPolicy::kVolatileLru:
      return database.idle_milliseconds(value);
    case EvictionPolicy::kVolatileTtl:
      return -database.deadline(value).value_or(INT64_MAX);
    default:
      return static_cast<int64_t>(random());
  }
}

}  // namespace

bool evict_one(Keyspace& keyspace, EvictionPolicy policy, int64_t samples) {
  if (policy == EvictionPolicy::kNone) return false;
  SharedState& shared = keyspace.shared();
  Random& random = shared.environment.random;
  Database* home = nullptr;
  const Value* victim = nullptr;
  int64_t best = 0;
  for (Database& database : keyspace) {
    const KeyTable& keys = database.keys();
    if ((takes_any_key(policy) ? keys.size() : database.deadlines().size()) == 0) continue;
    // Redis carries a pool of 16 good candidates between evictions. A wider sample does as well.
    for (int64_t i = 0; i < 3 * samples; ++i) {
      const Value& value = takes_any_key(policy)
                               ? keys.pick(random)
                               : *keys.find(keys.hashed(database.deadlines().pick(random)));
      const int64_t score = merit(policy, database, value, random);
      if ((victim != nullptr && score <= best) || shared.held.contains(value.label())) continue;
      home = &database;
      victim = &value;
      best = score;
    }
  }
  if (victim == nullptr) return false;
  ++shared.stats.evicted;
  home->drop(victim->label());
  return true;
}

}  // namespace venn
