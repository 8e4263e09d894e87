#pragma once

#include <optional>
#include <vector>

#include "venn/core/set/sorter.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// In a pattern, "#" is the member, and otherwise its first star stands for the member in a key.
// That holds a string or, if "->field" follows, a hash.
struct SortPlan {
  Sorter::Options range;
  bool is_alphabetic = false;
  bool is_unsorted = false;
  std::string_view weights = "#";
  std::vector<std::string_view> outputs;
};

Job reply_sorted(Call& call, SetView set, SortPlan plan);

}  // namespace venn::jobs
