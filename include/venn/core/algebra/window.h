#pragma once

#include <cstdint>

namespace venn {

// The ids from `first` to `last`, inclusive. An expression is evaluated one window at a
// time: small enough for every intermediate result to stay in cache, and to pause after.
struct Window {
  uint64_t first;
  uint64_t last;
};

}  // namespace venn
