#pragma once

#include "venn/core/algebra/operator.h"
#include "venn/core/arena.h"
#include "venn/core/set/set.h"

namespace venn {

// Algebra on a few members as texts, whatever holds them. It has the same contract as IdKernels
// but needs no windows, and keeps members in the order of their sets, as Redis does for small ones.
class MemberKernels {
 public:
  // No block may be larger.
  static constexpr size_t kMaxMembers = 255;

  // The texts that a set does not keep as they are go in `memory`.
  MemberKernels(const Hasher& hasher, WorkingMemory& memory)
      : hasher_(hasher), spelled_(memory.arena()) {}

  Texts read(SetView set, Arena& scratch);
  Texts filter(Operator op, Texts candidates, SetView set, Arena& scratch) const;
  Texts combine(Operator op, Texts left, Texts right, Arena& scratch) const;

 private:
  const Hasher& hasher_;
  Arena spelled_;
};

}  // namespace venn
