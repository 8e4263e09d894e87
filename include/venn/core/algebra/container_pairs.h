#pragma once

#include "venn/core/algebra/operator.h"
#include "venn/core/ids/container.h"

namespace venn {

// Applies an operator to two containers of one chunk. The result is in the arena, or is one of the
// two. It may be empty, and its form is the quickest to reach, not the smallest.
Container combine_containers(Operator op, const Container& left, const Container& right,
                             Arena& arena);

size_t count_shared(const Container& left, const Container& right, Arena& arena);

}  // namespace venn
