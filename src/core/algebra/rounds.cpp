#include "venn/core/algebra/rounds.h"

#include <algorithm>

namespace venn {
namespace {

constexpr size_t kManyOperands = 64;
constexpr size_t kGrowthOfARound = 4;

}  // namespace

bool Rounds::are_worthwhile(const Expression& expression) {
  // Few candidates are asked about in turn, with no pool.
  return expression.op == Operator::kDifference && expression.operands.size() > kManyOperands &&
         expression.bounds.members > MemberKernels::kMaxMembers / 16;
}

Rounds::Rounds(Expression& expression, Dictionary& dictionary)
    : expression_(expression), dictionary_(dictionary) {
  round_.op = expression.op;
  round_.operands.push_back(std::move(expression.operands[next_++]));
}

bool Rounds::step() {
  if (outdated_) {
    const bool is_table = outdated_->encoding() == Encoding::kHashtable;
    for (int pieces = 0; outdated_ && pieces < 8; ++pieces) {
      if (!is_table || !outdated_->table().dismantle_some()) outdated_.reset();
    }
    return true;
  }
  if (!pass_ || !sink_) return begin_round();
  if (pass_->step()) return true;
  pass_.reset();
  outdated_ = std::exchange(so_far_, sink_->finish());
  round_.operands.assign(1, Expression(SetView(so_far_.get())));
  measure(round_.operands.front());
  return true;
}

bool Rounds::begin_round() {
  const size_t so_far = round_.operands.front().bounds.members;
  const bool is_settled = so_far == 0;
  const size_t wanted = kGrowthOfARound * so_far;
  std::vector<Expression>& operands = expression_.operands;
  // Setting up a round must be a small part of it.
  const size_t least_end = next_ + std::min(next_, kManyOperands);
  size_t total = 0;
  while (!is_settled && next_ < operands.size() && (total < wanted || next_ < least_end)) {
    total += operands[next_].bounds.members;
    round_.operands.push_back(std::move(operands[next_++]));
  }
  measure_from_operands(round_);
  if (is_settled || next_ == operands.size()) {
    expression_ = std::move(round_);
    return false;
  }
  sink_.emplace("", SetContext{dictionary_.hasher(), limits_, dictionary_});
  pass_.emplace(round_, dictionary_, *sink_);
  return true;
}

}  // namespace venn
