#pragma once

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/sink.h"

namespace venn {

// Evaluates an expression that has few candidates by testing each one, with no allocation.
// False, having done nothing, if that would not be the cheapest way.
bool evaluate_if_tiny(const Expression& expression, Sink& sink);

}  // namespace venn
