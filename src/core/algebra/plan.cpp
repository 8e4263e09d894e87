#include "venn/core/algebra/plan.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace venn {
namespace {

// Pooling a member costs about as much as asking a set about this many candidates.
constexpr size_t kAsksForAPooledMember = 8;
// Merging by halves beats pooling for up to this many inputs of one size.
constexpr size_t kMaxMergedIdInputs = 8;
constexpr size_t kMaxMergedIdInputsOfAPage = 64;  // which needs only a few windows of them

constexpr size_t kMinPooledInputs = 3;
constexpr size_t kMaxOrderedOperands = 256;

Bounds bounds_of(SetView set) {
  if (set.has(Encoding::kHashtable)) {
    const Hashtable& table = set.value()->table();
    return {table.size(), table.ids().size(), table.strings().size()};
  }
  const size_t size = set.size();
  return set.has(Encoding::kListpack) ? Bounds{size, size, size, true} : Bounds{size, size};
}

Bounds bounds_of(const ScoreRange& range) {
  const size_t count = range.ranks().count;
  const Bounds all = bounds_of(range.set.members());
  return {count, std::min(count, all.ids), std::min(count, all.strings)};
}

Bounds bounds_of(const ScorePair& pair) {
  return bounds_of((pair.left.size() < pair.right.size() ? pair.left : pair.right).members());
}

Bounds bounds_of(const BitString& bits) { return {8 * bits.bytes.size(), 8 * bits.bytes.size()}; }

}  // namespace

void measure(Expression& expression) {
  for (Expression& operand : expression.operands) measure(operand);
  measure_from_operands(expression);
}

void measure_from_operands(Expression& expression) {
  if (expression.is_input()) {
    expression.bounds = bounds_of(expression.set);
    return;
  }
  if (expression.condition) {
    expression.bounds =
        std::visit([](const auto& form) { return bounds_of(form); }, expression.condition->form);
    expression.bounds.needs_stages = true;
    return;
  }
  const auto bound = [op = expression.op](size_t left, size_t right) {
    if (op == Operator::kIntersection) return std::min(left, right);
    return keeps_right_only(op) ? left + right : left;
  };
  Bounds all = expression.operands.front().bounds;
  for (const Expression& operand : std::span(expression.operands).subspan(1)) {
    all = {bound(all.members, operand.bounds.members),
           bound(all.ids, operand.bounds.ids),
           bound(all.strings, operand.bounds.strings),
           all.reads_listpack || operand.bounds.reads_listpack,
           all.needs_stages || operand.bounds.needs_stages,
           all.inputs + operand.bounds.inputs};
  }
  if (expression.is_counted()) {
    for (size_t* size : {&all.members, &all.ids, &all.strings}) *size /= expression.quorum.least;
    all.needs_stages = true;
  }
  expression.bounds = all;
}

Plan::Plan(const Expression& expression, Part part, Dictionary& dictionary, WorkingMemory& memory,
           bool is_page)
    : part_(part),
      is_page_(is_page),
      dictionary_(dictionary),
      arena_(memory.arena()),
      drivers_(&memory.resource()) {
  head_ = plan(expression, kRead);
  if (!head_.is_input() && !keeps_right_only(head_.op)) {
    chain_operator_ = head_.op;
    chain_ = head_.operands.subspan(1);
    head_ = head_.operands.front();
  }
  assign_scratch(head_);
  for (Node& link : chain_) {
    if (!link.is_input()) assign_scratch(link);
  }
  std::ranges::partition(pools_, &Pool::is_read);
  const bool is_union = chain_.empty() && head_.op == Operator::kUnion;
  for (Pool& pool : pools_) {
    const auto is_pool = [&](const Node& node) { return node.set.value() == pool.value.get(); };
    pool.is_kept_whole =
        is_union && (is_pool(head_) || std::ranges::any_of(head_.operands, is_pool));
  }
}

size_t Plan::size_of(const Expression& expression) const {
  if (part_ == Part::kAllMembers) return expression.bounds.members;
  return part_ == Part::kIds ? expression.bounds.ids : expression.bounds.strings;
}

size_t Plan::most_merged() const {
  return is_page_ ? kMaxMergedIdInputsOfAPage : kMaxMergedIdInputs;
}

// A listpack is in no order, so only a plan without windows can use it as it is.
bool Plan::needs_pool(const Expression& expression) const {
  return part_ != Part::kAllMembers && expression.is_input() && expression.bounds.reads_listpack;
}

Plan::Operands Plan::nonempty_operands(const Expression& expression) {
  const auto** const operands = arena_.take<const Expression*>(expression.operands.size());
  size_t count = 0;
  for (const Expression& operand : expression.operands) {
    if (size_of(operand) != 0) operands[count++] = &operand;
  }
  return {operands, count};
}

// The smallest drives, and the next smallest are likely to rule out the most.
void Plan::order_intersection(Operands& operands) const {
  const auto is_before = [&](const Expression* left, const Expression* right) {
    return size_of(*left) != size_of(*right) ? size_of(*left) < size_of(*right) : left < right;
  };
  std::iter_swap(operands.begin(), std::ranges::min_element(operands, is_before));
  const Expression& driver = *operands.front();
  const auto repeats = std::ranges::remove_if(operands.subspan(1), [&](const Expression* other) {
    return driver.is_input() && other->set.value() == driver.set.value();
  });
  operands = operands.first(operands.size() - repeats.size());
  if (operands.size() > 2 && operands.size() <= kMaxOrderedOperands)
    std::ranges::sort(operands.subspan(1), is_before);
}

Plan::Node Plan::plan(const Expression& expression, size_t candidates) {
  if (expression.is_input()) {
    const Expression* alone = &expression;
    return needs_pool(expression) ? plan_pool({&alone, 1}, candidates)
                                  : plan_set(expression.set, candidates);
  }
  Operands operands = nonempty_operands(expression);
  if (expression.op == Operator::kIntersection) order_intersection(operands);
  if (operands.size() == 1) return plan(*operands.front(), candidates);
  if (expression.op == Operator::kSymmetricDifference)
    return plan_each(expression.op, operands, candidates);

  Node* const nodes = arena_.take<Node>(operands.size());
  Node* end = nodes;
  if (expression.op == Operator::kUnion) {
    const size_t small = candidates == kRead ? size_of(expression) / most_merged()
                                             : candidates / kAsksForAPooledMember;
    end = plan_alternatives(operands, small, candidates, end);
  } else {
    *end++ = plan(*operands.front(), candidates);
    const size_t left = std::min(candidates, size_of(*operands.front()));
    if (expression.op == Operator::kDifference) {
      end = plan_alternatives(operands.subspan(1), left / kAsksForAPooledMember, left, end);
    } else {
      for (const Expression* operand : operands.subspan(1)) *end++ = plan(*operand, left);
    }
  }
  if (end == nodes + 1) return *nodes;
  return {.set = {}, .operands = {nodes, end}, .op = expression.op};
}

Plan::Node Plan::plan_set(SetView set, size_t candidates) {
  if (candidates == kRead) drivers_.push_back(set);
  return {.set = set, .operands = {}};
}

Plan::Node Plan::plan_pool(Operands inputs, size_t candidates) {
  auto* const sets = arena_.take<SetView>(inputs.size());
  std::ranges::transform(inputs, sets, &Expression::set);
  pools_.push_back({{sets, inputs.size()},
                    Value::make("", std::make_unique<Hashtable>(dictionary_)),
                    candidates == kRead});
  return plan_set(SetView(pools_.back().value.get()), candidates);
}

Plan::Node Plan::plan_each(Operator op, Operands operands, size_t candidates) {
  const std::span nodes(arena_.take<Node>(operands.size()), operands.size());
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = plan(*operands[i], candidates);
  return {.set = {}, .operands = nodes, .op = op};
}

// Plans operands that matter only as a union, gathering those that are smaller than `small`.
// Writes their nodes at `out`, and returns the end.
Plan::Node* Plan::plan_alternatives(Operands operands, size_t small, size_t candidates, Node* out) {
  // Moves those that pass to the end and parts with them, if they are enough.
  const auto take_if = [&](const auto& passes, size_t fewest) {
    if (std::cmp_less(std::ranges::count_if(operands, passes), fewest)) return Operands();
    const Operands taken = std::ranges::partition(operands, std::not_fn(passes));
    operands = operands.first(operands.size() - taken.size());
    return taken;
  };
  Operands pooled;
  Operands nested;
  if (part_ != Part::kAllMembers) {
    const bool has_listpack =
        std::ranges::any_of(operands, [&](const Expression* each) { return needs_pool(*each); });
    pooled = take_if(
        [&](const Expression* each) {
          return needs_pool(*each) || (each->is_input() && size_of(*each) < small);
        },
        has_listpack ? 1 : kMinPooledInputs);
  }
  if (part_ != Part::kAllMembers && candidates != kRead) {
    nested =
        take_if([&](const Expression* each) { return !each->is_input() && size_of(*each) < small; },
                kMinPooledInputs);
  }
  for (const Expression* operand : operands) *out++ = plan(*operand, candidates);
  if (!pooled.empty()) *out++ = plan_pool(pooled, candidates);
  if (!nested.empty()) {
    *out = plan_each(Operator::kUnion, nested, kRead);
    (out++)->is_read = true;
  }
  return out;
}

void Plan::assign_scratch(Node& node) {
  node.scratch = std::exchange(scratch_count_, scratch_count_ + 2);
  for (Node& operand : node.operands) assign_scratch(operand);
}

}  // namespace venn
