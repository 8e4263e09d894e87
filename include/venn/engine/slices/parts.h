#pragma once

#include "venn/engine/execution/call.h"
#include "venn/engine/slices/job.h"

namespace venn {

// Runs a plain handler on a few hundred of a request's items at a time: see `Parts`.
Job run_in_parts(Call& call);

}  // namespace venn
