#pragma once

#include <cstdint>

namespace venn {

// What a lookup does with a key or member whose time has passed.
enum class Overdue : uint8_t {
  kDelete,  // on a primary
  kHide,    // on a replica, whose primary will send the deletion, and while writes are paused
  kKeep,    // when replaying effects, which took place before that time
};

// When a command takes place, and what its lookups may do.
struct Moment {
  int64_t now = 0;  // Unix milliseconds
  Overdue overdue = Overdue::kDelete;
  bool touches = true;  // whether a lookup counts as a use, for eviction
};

}  // namespace venn
