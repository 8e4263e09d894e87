#include "venn/core/algebra/evaluation.h"

#include <algorithm>

namespace venn {

bool Evaluation::step() {
  if (!pass_) {
    if (prepare_some()) return true;
    pass_.emplace(expression_, hasher_, sink_);
  }
  return pass_->step() || (stages_ && stages_->free_some());
}

// False once one pass can compute what the expression has become.
bool Evaluation::prepare_some() {
  if (rounds_) return rounds_->step();
  if (is_staging_) {
    is_staging_ = stages_->step();
    return true;
  }
  if (measure_some()) return true;
  if (!stages_ && Stages::are_needed(expression_)) {
    stages_ = std::make_unique<Stages>(expression_, sink_.route(), any_members_wanted(), hasher_);
    is_staging_ = true;
    measured_ = 0;
    return true;
  }
  if (!are_rounds_worthwhile()) return false;
  rounds_ = std::make_unique<Rounds>(expression_, any_members_wanted(), hasher_);
  return rounds_->step();
}

// Rounds compute both halves.
bool Evaluation::are_rounds_worthwhile() const {
  if (!Rounds::are_worthwhile(expression_, any_members_wanted())) return false;
  if (sink_.route().wants_strings())
    return sink_.route().wants_ids() || expression_.bounds.strings != 0;
  return expression_.op != Operator::kUnion && expression_.bounds.ids != 0;
}

// How many members are enough, whichever they are.
size_t Evaluation::any_members_wanted() const {
  return sink_.route().half == Route::Half::kBoth ? sink_.room() : SIZE_MAX;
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
