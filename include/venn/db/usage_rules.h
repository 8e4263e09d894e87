#pragma once

#include "venn/config/config.h"

namespace venn {

// What a key's stamp records for eviction: the time of its last use, under LRM that of its last
// change or, under LFU, a Frequency.
struct UsageRules {
  static UsageRules from(const Config& config) {
    using enum EvictionPolicy;
    const EvictionPolicy policy = config.maxmemory_policy;
    const bool is_lfu = policy == kAllKeysLfu || policy == kVolatileLfu;
    const bool is_lru = policy == kAllKeysLru || policy == kVolatileLru;
    const bool is_lrm = policy == kAllKeysLrm || policy == kVolatileLrm;
    return {is_lfu, is_lrm, is_lru || is_lrm, config.lfu_log_factor, config.lfu_decay_time};
  }

  bool counts_uses = false;
  bool notes_only_changes = false;
  bool evicts_the_idlest = false;
  int64_t log_factor = 0;
  int64_t decay_minutes = 0;
};

}  // namespace venn
