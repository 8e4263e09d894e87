#include "venn/commands/jobs/failover_safety.h"

namespace venn::jobs {

Job await_failover_safety(Call& call, cluster::Layout& layout, ReplicationStream& stream,
                          int64_t offset, cluster::IfAllAreDown if_all_are_down,
                          int64_t patience_milliseconds) {
  const int64_t give_up_at = call.context.timer.steady_milliseconds() + patience_milliseconds;
  const auto is_safe = [&] {
    layout.refresh_if_changed();
    return layout.membership().would_survive_failover(offset, if_all_are_down);
  };
  layout.refresh();
  if (!is_safe()) stream.ask_for_acknowledgements();
  while (!is_safe()) {
    if (!layout.membership().leads())
      throw CommandError("TRYAGAIN This node no longer leads its shard");
    if (!call.may_wait() || call.context.timer.steady_milliseconds() >= give_up_at) {
      throw CommandError(
          "NOREPLICAS A replica that could be promoted lacks these writes. If it is gone for good, "
          "SENTINEL RESET forgets it");
    }
    co_await Call::wait();
  }
}

}  // namespace venn::jobs
