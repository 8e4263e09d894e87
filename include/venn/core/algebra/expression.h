#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "venn/core/algebra/condition.h"
#include "venn/core/algebra/operator.h"
#include "venn/core/algebra/quorum.h"
#include "venn/core/set/set.h"

namespace venn {

// The most members that a result can have: in all, and in each half of a hashtable.
struct Bounds {
  size_t members = 0;
  size_t ids = 0;
  size_t strings = 0;
  bool reads_listpack = false;
  bool needs_stages = false;  // for a quorum or a condition, at any depth
  uint32_t inputs = 1;        // likewise
};

// A set, the members that meet a condition, an operator applied from left to right to one or more
// operands, or the members that a quorum of operands hold.
struct Expression {
  explicit Expression(SetView input) : set(input) {}
  explicit Expression(const Condition::Form& form) : condition(Shared<Condition>::make(form)) {}
  Expression(Operator applied, std::vector<Expression> to) : op(applied), operands(std::move(to)) {}
  Expression(Quorum needed, std::vector<Expression> of) : operands(std::move(of)), quorum(needed) {}

  static Expression over(Operator applied, std::span<const SetView> inputs) {
    return {applied, std::vector<Expression>(inputs.begin(), inputs.end())};
  }

  bool is_input() const { return operands.empty() && !condition; }
  bool is_counted() const { return quorum.least != 0; }

  // An intersection stays flat, since only an outermost one can pause among its operands.
  void intersect_with(Expression other) {
    if (op != Operator::kIntersection) {
      std::vector<Expression> alone;
      alone.push_back(std::move(*this));
      *this = Expression(Operator::kIntersection, std::move(alone));
    }
    operands.push_back(std::move(other));
  }

  // Whether the member is in the result. It asks only the inputs that could change the answer.
  bool contains(std::string_view member) const {
    if (operands.empty()) return condition ? condition->contains(member) : set.contains(member);
    if (is_counted()) {
      const auto holds = [&](const Expression& operand) { return operand.contains(member); };
      return quorum.is_met_by(static_cast<size_t>(std::ranges::count_if(operands, holds)));
    }
    bool held = operands.front().contains(member);
    for (const Expression& operand : std::span(operands).subspan(1)) {
      const bool if_present = keeps(op, held, true);
      const bool if_absent = keeps(op, held, false);
      const bool matters = if_present != if_absent;
      held = matters && operand.contains(member) ? if_present : if_absent;
    }
    return held;
  }

  Operator op = Operator::kUnion;
  std::vector<Expression> operands;
  Quorum quorum;  // which narrows a union
  SetView set;
  Shared<Condition> condition;
  Bounds bounds;  // filled in by evaluation
};

}  // namespace venn
