#include "venn/commands/jobs/carrying.h"

#include <functional>
#include <limits>

// NOLINTBEGIN(misc-const-correctness): awaiting a job changes it
namespace venn::jobs {
namespace {

using VisitMember = std::function<void(std::string_view)>;

Job visit_in_slices(Call& call, SetView set, VisitMember visit) {
  constexpr size_t kMembersInAStep = 128;
  uint64_t cursor = 0;
  do {
    cursor = set.scan_texts(cursor, kMembersInAStep, visit);
    co_await call.pause();
  } while (cursor != 0);
}

// Visits a leaf's worth from that id on. Returns the id to go on from, if there may be more.
std::optional<uint64_t> visit_some_timed(const Value& set, IdKind kind, uint64_t from,
                                         const VisitMember& visit) {
  std::optional<uint64_t> next;
  set.member_deadlines().with_tree(kind, [&]<typename Key>(const DeadlineTree<Key>& tree) {
    tree.with_leaf_from(static_cast<Key>(from), [&](auto, std::span<const Key> ids, auto) {
      for (const Key id : ids) set.table().member({id, kind}).with_text(visit);
      if (ids.back() != std::numeric_limits<Key>::max()) next = ids.back() + 1;
    });
  });
  return next;
}

size_t count_timed(SetView set) {
  return set.has(Encoding::kHashtable) ? set.count_deadlines() : set.size();
}

Job visit_timed_in_slices(Call& call, SetView set, VisitMember visit) {
  for (const IdKind kind : {IdKind::kInteger, IdKind::kString}) {
    for (std::optional<uint64_t> next = 0; next;) {
      next = visit_some_timed(*set.value(), kind, *next, visit);
      co_await call.pause();
    }
  }
}

// Visits at least those members of `other` that have a deadline in `timed`, by the shorter way.
Job visit_timed_among(Call& call, SetView timed, SetView other, VisitMember visit) {
  if (other.size() < count_timed(timed)) return visit_in_slices(call, other, std::move(visit));
  return timed.has(Encoding::kHashtable) ? visit_timed_in_slices(call, timed, std::move(visit))
                                         : visit_in_slices(call, timed, std::move(visit));
}

// Each member gets the latest or the earliest of the deadlines that it has.
Job offer_deadlines(Call& call, Operator op, std::span<const SetView> inputs, Value::Ptr& result) {
  // The first deadline may change the result's encoding.
  const Draft<> members{call.shared.reclaimer, result->clone("")};
  Set set(result, call.shared.sets);
  for (const SetView input : inputs) {
    if (!input.has_deadlines()) continue;
    Job walk = visit_timed_among(call, input, members.view(), [&](std::string_view member) {
      const int64_t offered = input.deadline_of(member).value_or(kForever);
      if (offered == kForever) return;
      const int64_t so_far = set.view().deadline_of(member).value_or(kForever);
      if (so_far == kForever || (op == Operator::kUnion ? so_far < offered : offered < so_far))
        set.set_deadlines({&member, 1}, offered);
    });
    co_await walk;
  }
}

Job carry_to(Call& call, Operator op, std::span<const SetView> inputs, Value::Ptr& result) {
  Job walk = offer_deadlines(call, op, inputs, result);
  co_await walk;
  if (op != Operator::kUnion) co_return;
  // A member that any input keeps for ever loses the deadline that it has just been given.
  const Draft<> timed{call.shared.reclaimer, result->clone("")};
  Set set(result, call.shared.sets);
  for (const SetView input : inputs) {
    if (input.empty() || input.last_deadline() != kForever) continue;
    walk = visit_timed_among(call, timed.view(), input, [&](std::string_view member) {
      if (input.deadline_of(member) == kForever) set.set_deadlines({&member, 1}, kForever);
    });
    co_await walk;
  }
}

}  // namespace

bool has_deadlines(std::span<const SetView> sets) {
  return std::ranges::any_of(sets, &SetView::has_deadlines);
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
  return carry_to(call, op, inputs, result);
}

}  // namespace venn::jobs
// NOLINTEND(misc-const-correctness)
