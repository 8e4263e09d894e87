#pragma once

#include <functional>

#include "venn/engine/execution/call.h"

namespace venn {

// Leads a writing job to its last step, where it may make its changes. On the way, `redo` gets the
// members of its inputs that others have changed, to decide each again from the inputs as they are.
Job reach_last_step(Call& call, std::function<void(Texts members)> redo);

}  // namespace venn
