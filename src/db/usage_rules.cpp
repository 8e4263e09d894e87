#include "venn/db/usage_rules.h"

#include <algorithm>

namespace venn {
namespace {

constexpr int64_t kDayMilliseconds = 86'400'000;

}  // namespace

UsageRules UsageRules::from(const Config& config) {
  using enum EvictionPolicy;
  const EvictionPolicy policy = config.maxmemory_policy;
  const bool is_lfu = policy == kAllKeysLfu || policy == kVolatileLfu;
  const bool is_lru = policy == kAllKeysLru || policy == kVolatileLru;
  const bool is_lrm = policy == kAllKeysLrm || policy == kVolatileLrm;
  return {is_lfu, is_lrm, is_lru || is_lrm, config.lfu_log_factor, config.lfu_decay_time};
}

// A count stays with a key that is overwritten, and goes along with a value that is moved.
bool UsageRules::note_arrival(Value& value, const Value* replaced, int64_t now) const {
  if (!counts_uses) value.set_stamp(stamp_at(now));
  if (!counts_uses || value.stamp() != 0) return false;
  value.set_stamp(replaced != nullptr ? replaced->stamp()
                                      : stamp_for_frequency(Frequency::kInitial, now));
  return replaced != nullptr;
}

int64_t UsageRules::idle_milliseconds(const Value& value, int64_t now) {
  constexpr int64_t kMask = (int64_t{1} << Value::kStampBits) - 1;
  const int64_t ticks = (stamp_at(now) - value.stamp()) & kMask;
  // A stamp that seems to lie just ahead is a recent one, from before the clock stepped back.
  return ticks > kMask - (kDayMilliseconds / kStampMilliseconds) ? 0 : ticks * kStampMilliseconds;
}

// It rounds to an earlier stamp, and leaves a key months in which to age before that wraps.
uint32_t UsageRules::stamp_for_idle(int64_t idle, int64_t now) {
  const int64_t ticks =
      (std::min(idle, 400 * kDayMilliseconds) + kStampMilliseconds - 1) / kStampMilliseconds;
  return stamp_at(now) - static_cast<uint32_t>(ticks);
}

}  // namespace venn
