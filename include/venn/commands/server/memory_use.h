#pragma once

#include <algorithm>
#include <optional>

#include "venn/engine/execution/call.h"

namespace venn {

// Where the memory is, in bytes, as INFO and MEMORY both tell it.
struct MemoryUse {
  static MemoryUse measure(const Call& call);

  size_t overhead() const { return at_start + clients + replicas + backlog + log_buffer + lua; }
  size_t dataset() const { return used - std::min(used, overhead()); }

  size_t used;
  size_t resident;
  size_t peak;
  size_t at_start;
  size_t clients;
  size_t replicas;
  size_t backlog;
  size_t log_buffer;
  size_t lua;
  size_t scripts;  // within `lua`
  std::optional<AllocatorPages> pages;
};

inline double ratio_of(size_t whole, size_t part) {
  return static_cast<double>(whole) / static_cast<double>(std::max<size_t>(part, 1));
}

inline int64_t excess_of(size_t whole, size_t part) {
  return static_cast<int64_t>(whole) - static_cast<int64_t>(part);
}

}  // namespace venn
