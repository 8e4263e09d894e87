#include "venn/engine/execution/call.h"

#include <utility>

namespace venn {

DatabaseHandle Call::database(std::string_view index) const {
  const int64_t number = to_integer(index);
  if (!std::in_range<int32_t>(number))
    throw CommandError(errors::out_of_range(INT32_MIN, INT32_MAX));
  if (number < 0 || std::cmp_greater_equal(number, context.keyspace.size()))
    throw CommandError(errors::kDatabaseRange);
  return {context.keyspace[static_cast<size_t>(number)], caller.moment};
}

void Call::check_room_for(size_t bytes) const {
  if (!caller.applies_effects() && !context.budget.fits(bytes)) throw NeedsTooMuchMemory();
}

// A job that has made its changes owes their reply.
void Call::give_up_for_memory() const {
  if (has_changed_data || shared.changes != changes_before) return;
  while (context.budget.used() > heap_limit) {
    if (!shared.reclaimer.step()) throw NeedsTooMuchMemory();
  }
}

Job::Pause Call::pause_after_member() {
  // Finding a member costs about as much as writing this many of its bytes.
  constexpr uint64_t kBytesPerMember = 1024;
  const uint64_t work = (++members_written_ * kBytesPerMember) + (reply.position() - reply_start);
  if (work - work_at_last_look_ < 128 * kBytesPerMember) return {false, Stop::kSliceOver};
  work_at_last_look_ = work;
  return pause();
}

}  // namespace venn
