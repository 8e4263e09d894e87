#include "venn/commands/jobs/carrying.h"

#include <functional>

namespace venn::jobs {
namespace {

Job visit_in_slices(Call& call, SetView set, size_t cost_of_one,
                    std::function<void(std::string_view)> visit) {
  constexpr size_t kLookupsInAStep = 256;
  const size_t step = std::max<size_t>(kLookupsInAStep / cost_of_one, 1);
  uint64_t cursor = 0;
  do {
    cursor = set.scan_texts(cursor, step, visit);
    co_await call.pause();
  } while (cursor != 0);
}

// Asking every input about every member would cost their number times their total.
Job carry_to_union(Call& call, std::span<const SetView> inputs, Set result) {
  std::vector<SetView> timed;
  size_t timed_members = 0;
  Job walk;
  for (const SetView input : inputs) {
    if (input.deadlines() == nullptr) continue;
    timed.push_back(input);
    timed_members += input.size();
    walk = visit_in_slices(call, input, 2, [&](std::string_view member) {
      const int64_t offered = input.deadline_of(member).value_or(kForever);
      const int64_t so_far = result.view().deadline_of(member).value_or(kForever);
      if (offered != kForever && (so_far == kForever || so_far < offered))
        result.set_deadlines({&member, 1}, offered);
    });
    co_await walk;
  }
  // A member that any input keeps for ever loses the deadline that it has just been given.
  for (const SetView& input : inputs) {
    if (input.empty() || input.last_deadline() != kForever) continue;
    std::span<const SetView> walked = timed;
    if (input.size() <= timed_members) walked = {&input, 1};
    for (const SetView candidates : walked) {
      walk = visit_in_slices(call, candidates, 2, [&](std::string_view member) {
        if (input.deadline_of(member) == kForever) result.set_deadlines({&member, 1}, kForever);
      });
      co_await walk;
    }
  }
}

Job carry_by_member(Call& call, Operator op, std::span<const SetView> inputs, Value::Ptr& result) {
  // The first deadline may change the result's encoding.
  const Draft<> members{call.shared.reclaimer, result->clone("")};
  Set set(result, call.shared.sets);
  // NOLINTNEXTLINE(misc-const-correctness): awaiting it runs it
  Job walk = visit_in_slices(call, members.view(), inputs.size(), [&](std::string_view member) {
    set.set_deadlines({&member, 1}, carried_deadline(op, inputs, member));
  });
  co_await walk;
}

}  // namespace

bool has_deadlines(std::span<const SetView> sets) {
  return std::ranges::any_of(sets, [](SetView set) { return set.deadlines() != nullptr; });
}

int64_t carried_deadline(Operator op, std::span<const SetView> inputs, std::string_view member) {
  if (op == Operator::kDifference) inputs = inputs.first(1);
  const bool takes_latest = op == Operator::kUnion;
  int64_t carried = takes_latest ? 0 : kForever;
  for (const SetView input : inputs) {
    if (const auto own = input.deadline_of(member))
      carried = takes_latest ? std::max(carried, *own) : std::min(carried, *own);
  }
  return carried;
}

Job carry_deadlines(Call& call, Operator op, std::span<const SetView> inputs, Value::Ptr& result) {
  if (op == Operator::kDifference) inputs = inputs.first(1);
  if (!has_deadlines(inputs)) return {};
  if (op == Operator::kUnion) return carry_to_union(call, inputs, Set(result, call.shared.sets));
  return carry_by_member(call, op, inputs, result);
}

}  // namespace venn::jobs
