#include "venn/core/algebra/tiny_algebra.h"

#include <algorithm>
#include <array>

namespace venn {
namespace {

constexpr size_t kMaxInputs = 16;
constexpr size_t kMaxCandidates = 24;

struct Survey {
  size_t inputs = 0;
  size_t largest_compact = 0;
};

size_t most_members(const Expression& expression) {
  if (expression.is_input()) return expression.set.size();
  size_t most = most_members(expression.operands.front());
  for (const Expression& operand : std::span(expression.operands).subspan(1)) {
    if (expression.op == Operator::kIntersection) most = std::min(most, most_members(operand));
    if (keeps_right_only(expression.op)) most += most_members(operand);
  }
  return most;
}

void survey(const Expression& expression, Survey& found) {
  if (expression.is_input()) ++found.inputs;
  if (!expression.set.has(Encoding::kHashtable))
    found.largest_compact = std::max(found.largest_compact, expression.set.size());
  for (const Expression& operand : expression.operands) survey(operand, found);
}

// Writes inputs that between them hold every member of the result, and returns their end.
SetView* find_drivers(const Expression& expression, SetView* out) {
  if (expression.is_input()) {
    if (!expression.set.empty()) *out++ = expression.set;
  } else if (expression.op == Operator::kIntersection) {
    out = find_drivers(*std::ranges::min_element(expression.operands, {}, most_members), out);
  } else if (expression.op == Operator::kDifference) {
    out = find_drivers(expression.operands.front(), out);
  } else {
    for (const Expression& operand : expression.operands) out = find_drivers(operand, out);
  }
  return out;
}

bool holds(const Expression& expression, std::string_view member, SetView source) {
  if (expression.is_input())
    return expression.set.value() == source.value() || expression.set.contains(member);
  bool held = holds(expression.operands.front(), member, source);
  for (const Expression& operand : std::span(expression.operands).subspan(1)) {
    const bool if_present = keeps(expression.op, held, true);
    const bool if_absent = keeps(expression.op, held, false);
    held = if_present == if_absent || holds(operand, member, source) ? if_present : if_absent;
  }
  return held;
}

}  // namespace

bool evaluate_if_tiny(const Expression& expression, Sink& sink) {
  Survey found;
  survey(expression, found);
  if (found.inputs > kMaxInputs) return false;
  // Past a few candidates it pays to turn compact inputs into tables, unless they are far larger.
  if (most_members(expression) > std::max(kMaxCandidates, found.largest_compact / 16)) return false;

  std::array<SetView, kMaxInputs> space;
  const std::span drivers(space.data(), find_drivers(expression, space.data()));
  // Redis lists a union of intsets in ascending order, and so do tables.
  const auto is_intset = [](SetView set) { return set.has(Encoding::kIntset); };
  if (drivers.size() > 1 && std::ranges::all_of(drivers, is_intset)) return false;

  for (size_t i = 0; i < drivers.size(); ++i) {
    drivers[i].for_each([&](std::string_view member) {
      const auto has_member = [&](SetView earlier) { return earlier.contains(member); };
      if (sink.room() > 0 && std::ranges::none_of(drivers.first(i), has_member) &&
          holds(expression, member, drivers[i]))
        sink.put(member);
    });
  }
  return true;
}

}  // namespace venn
