#pragma once

#include <optional>
#include <span>

#include "venn/core/algebra/operator.h"
#include "venn/core/algebra/window.h"
#include "venn/core/set/set.h"

namespace venn {

// For a hashtable, or for an intset's integers.
inline IdReader read_ids(SetView set, IdKind kind, uint64_t position) {
  if (set.has(Encoding::kHashtable)) return {set.value()->table().half(kind), position};
  return {kind == IdKind::kInteger ? Intset(*set.value()).numbers() : PackedNumbers(), position};
}

// Algebra on one kind of id, in intsets and hashtables. A result lives in the scratch space that is
// passed in, or in one of the arguments.
// A window is whole chunks, and lies within one piece of each set that it was made for.
class IdKernels {
 public:
  explicit IdKernels(IdKind kind) : kind_(kind) {}

  // The next window from `position`, holding about `share` ids for each set.
  std::optional<Window> next_window(std::span<const SetView> sets, uint64_t position,
                                    size_t share) const;
  // The same downward: the window that ends at `position`.
  std::optional<Window> previous_window(std::span<const SetView> sets, uint64_t position,
                                        size_t share) const;

  // The set must be one that the window was made for.
  IdBlock read(SetView set, Window window, Arena& scratch) const;
  // Intersection or difference with any set, at a cost that follows the candidates alone.
  IdBlock filter(Operator op, const IdBlock& candidates, SetView set, Arena& scratch) const;
  // The size of what `filter` would return.
  size_t count(Operator op, const IdBlock& candidates, SetView set, Arena& scratch) const;
  static IdBlock combine(Operator op, const IdBlock& left, const IdBlock& right, Arena& scratch);

 private:
  IdKind kind_;
};

}  // namespace venn
