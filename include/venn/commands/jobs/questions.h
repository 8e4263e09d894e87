#pragma once

#include <optional>
#include <vector>

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/call.h"

// Jobs that compute an expression's result as a set of their own, and then ask about it.
namespace venn::jobs {

// The members that the most of the sets hold, each with its count.
Job reply_with_top(Call& call, Expression expression, std::vector<SetView> sets, size_t limit);
// How many of the members each set holds.
Job reply_with_facets(Call& call, Expression expression, std::vector<SetView> sets);
// With a seed, the members whose HMAC-SHA256 under it is smallest.
Job reply_with_draw(Call& call, Expression expression, size_t count,
                    std::optional<std::string_view> seed);

}  // namespace venn::jobs
