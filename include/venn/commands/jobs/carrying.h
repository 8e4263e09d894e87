#pragma once

#include <span>

#include "venn/core/algebra/operator.h"
#include "venn/engine/execution/call.h"

// How a stored union, intersection or difference gets its members' deadlines: the latest, the
// earliest, and the first set's. No deadline counts as infinite.
namespace venn::jobs {

bool has_deadlines(std::span<const SetView> sets);

// The member must be in the result.
int64_t carried_deadline(Operator op, std::span<const SetView> inputs, std::string_view member);

// Does so for the whole result, at a cost that follows the number of deadlines. The inputs must
// last until it ends.
Job carry_deadlines(Call& call, Operator op, std::span<const SetView> inputs, Value::Ptr& result);

}  // namespace venn::jobs
