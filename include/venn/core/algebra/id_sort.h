#pragma once

#include <cstdint>
#include <span>

#include "venn/core/arena.h"
#include "venn/core/ids/id.h"

namespace venn {

// Sorts some thousands of ids in place and drops their repeats, several times faster than by
// comparisons.
Ids sort_distinct(std::span<uint64_t> ids, Arena& scratch);

}  // namespace venn
