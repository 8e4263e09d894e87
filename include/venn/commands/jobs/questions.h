#pragma once

#include <optional>
#include <vector>

#include "venn/core/algebra/expression.h"
#include "venn/core/roaring/format.h"
#include "venn/engine/execution/call.h"

// Jobs that compute an expression's result as a set of their own, and then ask about it.
namespace venn::jobs {

// The members that the most of the sets hold, each with its count. With their own sizes, the most
// similar, each with its Jaccard similarity.
Job reply_with_top(Call& call, Expression expression, std::vector<SetView> sets, size_t limit,
                   std::optional<SortedSetView> sizes);
// How many of the members each set holds.
Job reply_with_facets(Call& call, Expression expression, std::vector<SetView> sets);
// The count, sum, least and greatest of the members' scores: of all, or of those in each group.
Job reply_with_statistics(Call& call, Expression expression, SortedSetView scored,
                          std::optional<std::vector<SetView>> groups);
Job reply_with_roaring(Call& call, Expression expression, roaring::Width width);
// With a seed, the members whose HMAC-SHA256 under it is smallest.
Job reply_with_draw(Call& call, Expression expression, size_t count,
                    std::optional<std::string_view> seed);

}  // namespace venn::jobs
