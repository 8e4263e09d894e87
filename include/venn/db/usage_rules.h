#pragma once

#include "venn/config/config.h"

namespace venn {

// What a key's stamp records for eviction: the time of its last use or, under LFU, a Frequency.
struct UsageRules {
  static UsageRules from(const Config& config) {
    const bool is_lfu = config.maxmemory_policy == EvictionPolicy::kAllKeysLfu ||
                        config.maxmemory_policy == EvictionPolicy::kVolatileLfu;
    return {is_lfu, config.lfu_log_factor, config.lfu_decay_time};
  }

  bool counts_uses = false;
  int64_t log_factor = 0;
  int64_t decay_minutes = 0;
};

}  // namespace venn
