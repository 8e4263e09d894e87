#pragma once

#include <string_view>

#include "venn/commands/call.h"
#include "venn/core/algebra/expression.h"

namespace venn {

// States the storing of an expression as Redis's own STORE commands, so that any replica can
// follow. Parts go through temporary keys, which are deleted within the same transaction.
void log_as_stores(Call& call, std::string_view destination, const Expression& expression);

}  // namespace venn
