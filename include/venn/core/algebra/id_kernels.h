#pragma once

#include <optional>
#include <span>

#include "venn/core/algebra/operator.h"
#include "venn/core/algebra/window.h"
#include "venn/core/set/set.h"

namespace venn {

// For an intset or a hashtable.
inline IdReader read_ids(SetView set, uint64_t position) {
  if (set.has(Encoding::kHashtable)) return {set.value()->table().ids(), position};
  return {Intset(*set.value()).numbers(), position};
}

// Algebra on intsets and the integer halves of hashtables, with the same contract as StringKernels.
// A window is whole chunks, and lies within one piece of each set that it was made for.
struct IdKernels {
  static std::optional<Window> next_window(std::span<const SetView> sets, uint64_t position,
                                           size_t share);
  // The same downward: the window that ends at `position`.
  static std::optional<Window> previous_window(std::span<const SetView> sets, uint64_t position,
                                               size_t share);
  static IdBlock read(SetView set, Window window, Arena& scratch);
  static IdBlock filter(Operator op, const IdBlock& candidates, SetView set, Arena& scratch);
  // The size of what `filter` would return.
  static size_t count(Operator op, const IdBlock& candidates, SetView set, Arena& scratch);
  static IdBlock combine(Operator op, const IdBlock& left, const IdBlock& right, Arena& scratch);
};

}  // namespace venn
