#pragma once

#include <deque>

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// Keeps the sets that one job computes, for as long as this lasts.
class Results {
 public:
  explicit Results(Call& call) : call_(call) {}

  // An input is its own result, at no cost.
  Job compute(Expression expression, SetView& result);
  // The same for the members that are in a set too.
  Job compute_within(Expression expression, SetView set, SetView& result);

 private:
  Call& call_;
  std::deque<Draft<>> kept_;
};

}  // namespace venn::jobs
