#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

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
  bool has_quorum = false;  // at any depth
  uint32_t inputs = 1;      // likewise
};

// A set, an operator applied from left to right to one or more operands, or the members that a
// quorum of operands hold.
struct Expression {
  explicit Expression(SetView input) : set(input) {}
  Expression(Operator applied, std::vector<Expression> to) : op(applied), operands(std::move(to)) {}
  Expression(Quorum needed, std::vector<Expression> of) : operands(std::move(of)), quorum(needed) {}

  static Expression over(Operator applied, std::span<const SetView> inputs) {
    return {applied, std::vector<Expression>(inputs.begin(), inputs.end())};
  }

  bool is_input() const { return operands.empty(); }
  bool is_counted() const { return quorum.least != 0; }
  // At any depth.
  bool has_quorum() const {
    return is_counted() || std::ranges::any_of(operands, &Expression::has_quorum);
  }

  // Whether the member is in the result. It asks only the inputs that could change the answer.
  bool contains(std::string_view member) const {
    if (is_input()) return set.contains(member);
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
  Bounds bounds;  // filled in by evaluation
};

}  // namespace venn
