#pragma once

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/call.h"

namespace venn {

// States the storing of an expression in Redis's own commands, so that any replica can follow:
// a small result by its members, and otherwise as STORE commands. Their temporary keys are deleted
// within the same transaction. The expression must have no quorum.
void log_stored_expression(Call& call, const Expression& expression, const Value& result);

}  // namespace venn
