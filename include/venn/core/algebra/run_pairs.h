#pragma once

#include "venn/core/algebra/operator.h"
#include "venn/core/ids/container.h"

namespace venn {

// Takes both as runs, whatever their forms.
Container combine_runs(Operator op, const Container& left, const Container& right, Arena& arena);
size_t count_shared_by_runs(Runs left, Runs right);

// Writes the values whose presence in the runs equals `wanted`, and returns their end.
uint16_t* filter_by_runs(Lows values, Runs runs, bool wanted, uint16_t* out);

}  // namespace venn
