#pragma once

#include <optional>

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// In ascending order, integers come first by value, and then all other members by bytes.
struct Page {
  bool descends = false;
  std::optional<std::string_view> after;
  size_t limit = SIZE_MAX;
};

Job reply_with_page(Call& call, Expression expression, Page page);

}  // namespace venn::jobs
