#include "venn/core/algebra/rounds.h"

#include <algorithm>

namespace venn {
namespace {

constexpr size_t kManyOperands = 64;
constexpr size_t kGrowthOfARound = 4;
// Strings are copied into a pool with their repeats, which this many make some tens of megabytes.
constexpr size_t kMembersInAUnionRound = size_t{1} << 21;

size_t batch_size(Operator op, size_t so_far, size_t limit) {
  const size_t least = op == Operator::kUnion ? std::min(limit, kMembersInAUnionRound) : 0;
  return std::max(least, kGrowthOfARound * so_far);
}

}  // namespace

bool Rounds::are_worthwhile(const Expression& expression, size_t limit) {
  if (expression.operands.size() <= kManyOperands) return false;
  // A pool of ids holds no repeats, and stops by itself when it has enough.
  if (expression.op == Operator::kUnion)
    return expression.bounds.strings > 2 * batch_size(expression.op, 0, limit);
  // Few candidates are asked about in turn, with no pool.
  return expression.op == Operator::kDifference &&
         expression.bounds.members > MemberKernels::kMaxMembers / 16;
}

Rounds::Rounds(Expression& expression, size_t limit, const Hasher& hasher)
    : expression_(expression), limit_(limit), hasher_(hasher) {
  // A union that is cut short by a limit is best begun, and perhaps ended, with its largest
  // operand.
  if (expression.op == Operator::kUnion && limit != SIZE_MAX) {
    const auto size_of = [](const Expression& each) { return each.bounds.members; };
    std::iter_swap(expression.operands.begin(),
                   std::ranges::max_element(expression.operands, {}, size_of));
  }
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
  const Expression& base = round_.operands.front();
  const size_t so_far = base.bounds.members;
  const bool is_union = round_.op == Operator::kUnion;
  const bool is_settled = is_union ? base.is_input() && so_far >= limit_ : so_far == 0;

  const size_t wanted = batch_size(round_.op, so_far, limit_);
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
  sink_.emplace("", SetContext{hasher_, limits_});
  pass_.emplace(round_, hasher_, *sink_);
  return true;
}

}  // namespace venn
