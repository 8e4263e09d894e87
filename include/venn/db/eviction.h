#pragma once

#include <string>
#include <vector>

#include "venn/config/config.h"
#include "venn/db/keyspace.h"

namespace venn {

// Chooses and evicts keys. It looks at a run of neighbours in the table at a time, whose cache
// misses overlap, and keeps the best of them for the evictions that follow.
class EvictionPool {
 public:
  explicit EvictionPool(Keyspace& keyspace) : keyspace_(keyspace) {}

  // False if there is no key that the policy may take.
  bool evict_one(EvictionPolicy policy, int64_t samples, int64_t now);

 private:
  struct Sample {
    Database* database;
    const Value* value;
    int64_t merit;  // the higher, the sooner it goes
  };

  struct Victim {
    Database* database;
    std::string key;
    uint32_t stamp;  // tells whether it has been used since it was chosen
  };

  bool takes_any_key() const;
  bool may_take(const Value& value) const;
  size_t candidates_in(const Database& database) const;
  int64_t merit(const Database& database, const Value& value) const;
  void sample(Database& database, size_t count);
  void choose_victims(size_t samples_for_each);

  Keyspace& keyspace_;
  EvictionPolicy policy_ = EvictionPolicy::kNone;
  int64_t now_ = 0;  // Unix milliseconds
  std::vector<Sample> samples_;
  std::vector<Victim> victims_;  // the best last
};

}  // namespace venn
