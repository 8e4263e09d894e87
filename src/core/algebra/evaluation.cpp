#include "venn/core/algebra/evaluation.h"

#include <algorithm>

namespace venn {

bool Evaluation::step() {
  if (pass_) return pass_->step();
  if (!rounds_) {
    if (measure_some()) return true;
    if (Rounds::are_worthwhile(expression_, sink_.room()))
      rounds_ = std::make_unique<Rounds>(expression_, sink_.room(), hasher_);
  }
  if (rounds_ && rounds_->step()) return true;
  return pass_.emplace(expression_, hasher_, sink_).step();
}

// Each input costs a cache miss or two. False once all are measured.
bool Evaluation::measure_some() {
  constexpr size_t kOperandsInAStep = 512;
  const size_t end = std::min(measured_ + kOperandsInAStep, expression_.operands.size());
  for (; measured_ < end; ++measured_) measure(expression_.operands[measured_]);
  if (measured_ < expression_.operands.size()) return true;
  measure_from_operands(expression_);
  return false;
}

}  // namespace venn
