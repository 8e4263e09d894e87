#pragma once

#include "venn/config/config.h"
#include "venn/db/keyspace.h"

namespace venn {

// Evicts the best victim among a few keys sampled from each database. False if there is none.
bool evict_one(Keyspace& keyspace, EvictionPolicy policy, int64_t samples);

}  // namespace venn
