#pragma once

#include <vector>

#include "venn/engine/execution/call.h"

namespace venn {

// Takes any number of `REQUIRE kA[..kB]`, and gives those keys. A missing key is otherwise empty,
// so that subtracting a misspelt one subtracts nobody.
std::vector<std::string_view> take_required_keys(Arguments& args, Texts keys);

// Throws unless each exists now.
void demand_keys(const DatabaseHandle& database, Texts keys);

}  // namespace venn
