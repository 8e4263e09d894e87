#include "venn/core/algebra/stages.h"

#include <algorithm>

namespace venn {
namespace {

// One window may visit this many nested inputs. Past that, only narrow parts are left nested.
constexpr size_t kMostNestedInputs = 1400;
constexpr size_t kMostOperandsOfANarrowPart = 8;

bool has_many_nested_inputs(const Expression& expression) {
  return expression.bounds.inputs > expression.operands.size() + kMostNestedInputs;
}

size_t size_of_cover(const Expression* cover) {
  return cover == nullptr ? SIZE_MAX : cover->bounds.members;
}

// The smallest input that is sure to hold all of the part's members, if there is one.
const Expression* cover_of(const Expression& part) {
  if (part.is_input()) return &part;
  if (part.op == Operator::kDifference) return cover_of(part.operands.front());
  if (part.op != Operator::kIntersection) return nullptr;
  const Expression* smallest = nullptr;
  for (const Expression& operand : part.operands) {
    const Expression* cover = cover_of(operand);
    if (size_of_cover(cover) < size_of_cover(smallest)) smallest = cover;
  }
  return smallest;
}

}  // namespace

bool Stages::are_needed(const Expression& expression) {
  return expression.bounds.needs_stages || has_many_nested_inputs(expression);
}

Stages::Stages(Expression& expression, const Route& route, size_t limit, Dictionary& dictionary)
    : whole_(expression), route_(route), limit_(limit), dictionary_(dictionary) {
  list_tasks(expression, {});
}

bool Stages::is_too_wide(const Expression& part) const {
  const bool can_be_a_call = part.op == Operator::kUnion || part.op == Operator::kIntersection;
  return can_be_a_call && part.operands.size() > kMostOperandsOfANarrowPart && &part != &whole_ &&
         has_many_nested_inputs(whole_);
}

void Stages::list_tasks(Expression& part, Scope scope) {
  if (part.is_input()) return;
  if (part.condition) {
    tasks_.push_back({&part, scope});
    return;
  }
  scope = narrow_by_cover(part, scope);
  if (part.is_counted()) scope = narrow_by_quorum(part, scope);
  const Scope inner = narrow_by_operand(part, scope);
  const bool is_staged = part.is_counted() || is_too_wide(part);
  const bool reads_all = is_staged && part.op == Operator::kUnion;
  for (Expression& operand : part.operands) {
    if (&operand != inner.set) list_tasks(operand, inner);
    const bool needs_storing = part.is_counted() && !operand.is_input();
    const bool is_large = Tally::is_worth_narrowing(operand.bounds.members, scope.size);
    if (needs_storing || (reads_all && is_large)) tasks_.push_back({&operand, scope});
  }
  if (is_staged) tasks_.push_back({&part, reads_all ? Scope() : scope});
}

Stages::Scope Stages::narrow_by_cover(const Expression& part, Scope scope) {
  const Expression* cover = cover_of(part);
  if (size_of_cover(cover) >= scope.size) return scope;
  return {&scopes_.emplace_back(*cover), cover->bounds.members};
}

// A member of n operands is missing from at most all but n, so any one more than that hold it.
Stages::Scope Stages::narrow_by_quorum(const Expression& part, Scope scope) {
  std::vector<const Expression*> covers;
  size_t largest = 0;
  for (const Expression& operand : part.operands) {
    if (const Expression* cover = cover_of(operand)) covers.push_back(cover);
    largest = std::max(largest, operand.bounds.members);
  }
  const size_t needed = part.operands.size() - part.quorum.least + 1;
  if (covers.size() < needed) return scope;
  std::ranges::nth_element(covers, covers.begin() + static_cast<ptrdiff_t>(needed - 1), {},
                           size_of_cover);
  covers.resize(needed);
  size_t total = 0;
  for (const Expression* cover : covers) total += cover->bounds.members;
  if (total >= scope.size || !Tally::is_worth_narrowing(largest, total)) return scope;

  Expression& smallest = scopes_.emplace_back(Operator::kUnion, std::vector<Expression>());
  for (const Expression* cover : covers) smallest.operands.push_back(*cover);
  tasks_.push_back({&smallest, {}});
  return {&smallest, total};
}

// In an intersection, a far smaller operand is worth storing first, as the scope of the others.
Stages::Scope Stages::narrow_by_operand(Expression& part, Scope scope) {
  if (part.op != Operator::kIntersection) return scope;
  const auto size_of = [](const Expression& each) { return each.bounds.members; };
  Expression& smallest = *std::ranges::min_element(part.operands, {}, size_of);
  const auto gains = [&](const Expression& other) {
    return other.bounds.needs_stages &&
           Tally::is_worth_narrowing(std::min(size_of(other), scope.size), size_of(smallest));
  };
  if (smallest.is_input() || std::ranges::none_of(part.operands, gains)) return scope;
  list_tasks(smallest, scope);
  tasks_.push_back({&smallest, scope});
  return {&smallest, size_of(smallest)};
}

// False once the condition has been replaced.
bool Stages::select_some(const Task& task) {
  if (!selection_) {
    selected_ = Value::make("", std::make_unique<Hashtable>(dictionary_));
    const SetView* const scope = task.scope.set != nullptr ? &task.scope.set->set : nullptr;
    selection_ =
        Selection::of(*task.part->condition, scope, route_, dictionary_, selected_->table());
  }
  if (selection_->step()) return true;
  selection_.reset();
  *task.part = Expression(results_.keep(std::move(selected_)));
  return false;
}

bool Stages::step() {
  if (tasks_.empty()) return false;
  Expression& part = *tasks_.front().part;
  if (part.condition) {
    if (!select_some(tasks_.front())) tasks_.pop_front();
    return true;
  }
  if (!sink_) begin(tasks_.front());
  if (sink_) {
    if (tally_ && count_some(*tally_, part, *sink_)) return true;
    if (pass_ && pass_->step()) return true;
    tally_.reset();
    pass_.reset();
    part = Expression(results_.keep(sink_->finish()));
    sink_.reset();
  }
  tasks_.pop_front();
  return true;
}

// Makes no sink if an earlier task has left nothing to do.
void Stages::begin(const Task& task) {
  Expression& part = *task.part;
  if (part.is_input() && !Tally::is_worth_narrowing(part.set.size(), task.scope.size)) return;
  StoringSink& sink = sink_.emplace("", SetContext{dictionary_.hasher(), limits_, dictionary_});
  if (part.is_counted()) {
    std::vector<SetView> sets(part.operands.size());
    std::ranges::transform(part.operands, sets.begin(), &Expression::set);
    tally_.emplace(std::move(sets), route_, dictionary_);
    is_counting_ = true;
    return;
  }
  measure(part);
  if (task.scope.size < part.bounds.members) {
    part.intersect_with(*task.scope.set);
    measure(part);
  }
  pass_.emplace(part, dictionary_, sink);
}

// False once the tally is done with, and freed.
bool Stages::count_some(Tally& tally, const Expression& part, Sink& sink) {
  if (!is_counting_) return tally.free_some();
  const bool has_enough = &part == &whole_ && sink.count() >= limit_;
  is_counting_ = !has_enough && tally.step();
  if (IdTally* batch = is_counting_ ? tally.batch() : nullptr)
    sink.put(batch->select(part.quorum), tally.kind(), dictionary_);
  return true;
}

}  // namespace venn
