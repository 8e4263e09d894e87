#pragma once

#include <cstdint>
#include <span>

#include "venn/core/arena.h"
#include "venn/core/ids/id.h"

namespace venn {

// Sorts some thousands of ids in place, several times faster than by comparisons.
void sort_ids(std::span<uint64_t> ids, Arena& scratch);
// Drops their repeats too.
Ids sort_distinct(std::span<uint64_t> ids, Arena& scratch);

}  // namespace venn
