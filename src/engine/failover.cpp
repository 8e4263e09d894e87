#include "venn/engine/failover.h"

#include <algorithm>

#include <fmt/format.h>

namespace venn {

std::string_view Failover::state() const {
  if (!is_active()) return "no-failover";
  return replication_.role.is_replica() ? "failover-in-progress" : "waiting-for-sync";
}

void Failover::begin(Options options) {
  options_ = std::move(options);
  began_at_ = timer_.steady_milliseconds();
  target_seen_at_ = began_at_;
  asked_at_.reset();
  availability_.is_failing_over = true;
  // That also tells a replica that is waiting to lead that this server is alive, however busy.
  replication_.stream.ask_for_acknowledgements();
  log_.notice("Failing over: writes wait until a replica has caught up");
}

void Failover::abort(std::string_view cause) {
  log_.warning(fmt::format("The failover was aborted: {}", cause));
  if (replication_.role.is_replica()) replication_.upstream.follow({});
  availability_.is_failing_over = false;
}

void Failover::advance() {
  if (!is_active()) return;
  replication_.role.is_replica() ? await_promotion() : await_catching_up();
}

void Failover::await_catching_up() {
  // A paused transaction's writes have yet to reach the stream.
  const bool is_writing = locks_.is_keyspace_locked(LockMode::kExclusive);
  ReplicationStream& stream = replication_.stream;
  if (asked_at_ != stream.offset()) {
    goal_ = stream.offset();
    stream.ask_for_acknowledgements();
    asked_at_ = stream.offset();
  }
  if (std::ranges::any_of(replication_.replicas.attached(),
                          [this](const Replica* replica) { return is_wanted(*replica); })) {
    target_seen_at_ = timer_.steady_milliseconds();
  }
  const int64_t waited = timer_.steady_milliseconds() - began_at_;
  const bool is_late = options_.timeout != 0 && waited >= options_.timeout;
  if (const auto target = is_writing ? std::nullopt : caught_up_target()) {
    replication_.upstream.hand_over_to(*target);
  } else if (is_late && options_.is_forced && options_.target) {
    if (is_writing) return;
    log_.warning("Forcing the failover: the writes that its target lacks are lost");
    replication_.upstream.hand_over_to(*options_.target);
  } else if (is_late) {
    abort("no replica caught up in time");
  } else if (options_.timeout == 0 && is_target_lost()) {
    abort("its target has left");
  }
}

// A replica that loses its link tries again each second.
bool Failover::is_target_lost() const {
  constexpr int64_t kPatienceMilliseconds = 5000;
  return timer_.steady_milliseconds() - target_seen_at_ > kPatienceMilliseconds;
}

bool Failover::is_wanted(const Replica& replica) const {
  return options_.target ? Address{replica.host, replica.port} == options_.target
                         : replica.port != 0;
}

// A target that has been asked may have been promoted, so this then waits for an answer.
void Failover::await_promotion() {
  using enum Upstream::Switchover;
  const Upstream::Switchover progress = replication_.upstream.switchover();
  if (progress == kRefused) {
    abort("its target refused");
  } else if (progress == kBegun && !options_.is_forced && is_target_lost()) {
    abort("its target cannot be reached");
  } else if (progress == kAccepted) {
    availability_.is_failing_over = false;
    log_.notice("The failover is complete");
  }
}

// The request itself must have left too, or this server would be ahead and need a full sync.
std::optional<Address> Failover::caught_up_target() const {
  for (const Replica* replica : replication_.replicas.attached()) {
    const bool has_all =
        replica->state == Replica::State::kOnline && replica->acknowledged >= goal_ &&
        replica->fed == replication_.stream.offset() && replica->link->unsent() == 0;
    if (is_wanted(*replica) && has_all) return Address{replica->host, replica->port};
  }
  return {};
}

}  // namespace venn
