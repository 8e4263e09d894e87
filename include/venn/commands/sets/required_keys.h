#pragma once

#include "venn/engine/execution/call.h"

namespace venn {

// Takes any number of `REQUIRE kA[..kB]`, and throws unless each of those keys exists.
// A missing key is otherwise empty, so that subtracting a misspelt one subtracts nobody.
void take_required_keys(Call& call, Texts keys);

}  // namespace venn
