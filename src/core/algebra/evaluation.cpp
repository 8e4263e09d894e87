#include "venn/core/algebra/evaluation.h"

#include <forward_list>

#include "venn/core/algebra/id_kernels.h"
#include "venn/core/algebra/plan.h"
#include "venn/core/algebra/string_kernels.h"
#include "venn/core/algebra/tiny_algebra.h"

namespace venn {

// Gives each intset and listpack a temporary table, then runs a plan for each half.
class Evaluation::OnTables {
 public:
  OnTables(Expression& expression, const Hasher& hasher)
      : expression_(expression), hasher_(hasher) {
    Hashtable* unshared = nullptr;
    assign_tables(expression, unshared);
  }

  bool step(Sink& sink) {
    for (size_t copied = 0; !copies_.empty(); copies_.pop_back()) {
      if (copied > kMembersPerStep) return true;
      insert_all(*copies_.back().table, copies_.back().set);
      copied += copies_.back().set.size();
    }
    if (!ids_) ids_.emplace(expression_);
    if (!strings_ && ids_->step(sink)) return true;
    if (!strings_) strings_.emplace(expression_);
    return strings_->step(sink);
  }

 private:
  static constexpr size_t kMembersPerStep = 1024;

  struct Copy {
    SetView set;
    Hashtable* table;
  };

  // A larger intset becomes a table of its own faster than it joins another.
  static bool is_worth_pooling(SetView set) {
    return set.has(Encoding::kListpack) || (set.has(Encoding::kIntset) && set.size() < 16);
  }

  // Small sets that only matter as a union share one table, `pool`. The first of them stands for
  // them all, and the others pass for empty.
  void assign_tables(Expression& expression, Hashtable*& pool) {
    if (expression.set.has(Encoding::kHashtable)) {
      expression.table = &expression.set.value()->table();
    } else if (!expression.set.empty()) {
      if (pool == nullptr) expression.table = pool = &temporaries_.emplace_front(hasher_);
      copies_.push_back({expression.set, pool});
    }
    Hashtable* shared = nullptr;
    for (Expression& operand : expression.operands) {
      const bool is_subtrahend =
          expression.op == Operator::kDifference && &operand != expression.operands.data();
      const bool is_pooled =
          (is_subtrahend || expression.op == Operator::kUnion) && is_worth_pooling(operand.set);
      Hashtable* unshared = nullptr;
      assign_tables(operand, is_pooled ? shared : unshared);
    }
  }

  const Expression& expression_;
  const Hasher& hasher_;
  std::forward_list<Hashtable> temporaries_;
  std::vector<Copy> copies_;
  std::optional<Plan<IdKernels>> ids_;
  std::optional<Plan<StringKernels>> strings_;
};

Evaluation::Evaluation(Expression expression, const Hasher& hasher, Sink& sink)
    : expression_(std::move(expression)), hasher_(hasher), sink_(sink) {}

Evaluation::~Evaluation() = default;

bool Evaluation::step() {
  if (!on_tables_) {
    if (evaluate_if_tiny(expression_, sink_)) return false;
    on_tables_ = std::make_unique<OnTables>(expression_, hasher_);
  }
  return on_tables_->step(sink_) && sink_.room() > 0;
}

}  // namespace venn
