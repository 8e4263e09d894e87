#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// Each operator is its own truth table. Bit 1 is for a member of the left set alone, bit 2 for one
// of the right set alone, and bit 3 for a member of both.
enum class Operator : uint8_t {
  kIntersection = 0b1000,
  kUnion = 0b1110,
  kDifference = 0b0010,
  kSymmetricDifference = 0b0110,
};

inline bool keeps(Operator op, bool in_left, bool in_right) {
  const unsigned bit = static_cast<unsigned>(in_left) + (2 * static_cast<unsigned>(in_right));
  return ((static_cast<unsigned>(op) >> bit) & 1U) != 0;
}
inline bool keeps_left_only(Operator op) { return keeps(op, true, false); }
inline bool keeps_shared(Operator op) { return keeps(op, true, true); }
inline bool keeps_right_only(Operator op) { return keeps(op, false, true); }

// A set, or an operator applied from left to right to one or more operands.
struct Expression {
  explicit Expression(SetView input) : set(input) {}
  Expression(Operator applied, std::vector<Expression> to) : op(applied), operands(std::move(to)) {}

  static Expression over(Operator applied, std::span<const SetView> inputs) {
    return {applied, std::vector<Expression>(inputs.begin(), inputs.end())};
  }

  bool is_input() const { return operands.empty(); }

  // Whether the member is in the result. It asks only the inputs that could change the answer.
  bool contains(std::string_view member) const {
    if (is_input()) return set.contains(member);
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
  SetView set;
  // Filled in by evaluation: the input as a table, or null if it is empty.
  const Hashtable* table = nullptr;
};

}  // namespace venn
