#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string_view>

#include "venn/config/config.h"

namespace venn {

// The latest times that each kind of event took `latency-monitor-threshold` or longer.
struct LatencySpikes {
  struct Spike {
    int64_t unix_seconds;
    int64_t milliseconds;  // the longest in that second
  };
  struct History {
    std::deque<Spike> spikes;  // oldest first, and never empty
    int64_t longest_ever = 0;
  };

  static constexpr size_t kKept = 160;

  // The event's name must be a literal.
  void note(const Config& config, std::string_view event, const Spike& spike) {
    const int64_t threshold = config.latency_monitor_threshold;
    if (threshold == 0 || spike.milliseconds < threshold) return;
    auto& [spikes, longest_ever] = by_event[event];
    longest_ever = std::max(longest_ever, spike.milliseconds);
    if (spikes.empty() || spikes.back().unix_seconds != spike.unix_seconds) spikes.push_back(spike);
    spikes.back().milliseconds = std::max(spikes.back().milliseconds, spike.milliseconds);
    if (spikes.size() > kKept) spikes.pop_front();
  }

  std::map<std::string_view, History> by_event;
};

}  // namespace venn
