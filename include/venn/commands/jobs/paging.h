#pragma once

#include <optional>

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// In ascending order, integers come first by value, and then all other members by bytes.
struct Page {
  bool descends = false;
  std::optional<std::string_view> after;
  size_t offset = 0;  // from `after`
  size_t limit = SIZE_MAX;
};

Job reply_with_page(Call& call, Expression expression, Page page);

// What orders a page by score. That order above decides among equal scores.
struct PageScores {
  SortedSetView set;
  double after = 0;  // the score that goes with the page's `after`
  bool are_shown = false;
};

// Leaves out the members that have no score.
Job reply_with_page(Call& call, Expression expression, Page page, PageScores scores);

}  // namespace venn::jobs
