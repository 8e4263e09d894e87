#include "venn/commands/call.h"

#include "venn/commands/engine.h"
#include "venn/commands/session.h"

namespace venn {

Call::Call(Session& caller, Command& called, Texts words)
    : engine(caller.engine),
      session(caller),
      config(engine.config),
      shared(engine.keyspace.shared()),
      db(*caller.db),
      reply(caller.reply),
      command(called),
      request(words),
      args(words.subspan(called.container == nullptr ? 1 : 2)),
      reply_start(reply.position()) {}

Database& Call::database(std::string_view index) const {
  const int64_t number = to_integer(index);
  if (!std::in_range<int32_t>(number))
    throw CommandError(errors::out_of_range(INT32_MIN, INT32_MAX));
  if (number < 0 || number >= config.databases) throw CommandError(errors::kDatabaseRange);
  return engine.keyspace[static_cast<size_t>(number)];
}

void Call::log_as(Texts effect) {
  states_effects = true;
  engine.journal.record(db.index(), effect);
}

bool Call::is_logged() const { return engine.journal.is_wanted(); }

Job::Pause Call::pause() const {
  return {may_pause && engine.timer.check_slice_over(), Stop::kSliceOver};
}

Job::Pause Call::pause_after_member() {
  // Finding a member costs about as much as writing this many of its bytes.
  constexpr uint64_t kBytesPerMember = 1024;
  const uint64_t work = (++members_written_ * kBytesPerMember) + (reply.position() - reply_start);
  if (work - work_at_last_look_ < 128 * kBytesPerMember) return {false, Stop::kSliceOver};
  work_at_last_look_ = work;
  return pause();
}

bool Call::destination_is_held() const {
  const auto destination = static_cast<size_t>(std::max(command.keys.destination, 1));
  return may_pause && engine.scheduler.is_held_by_others(session, request[destination]);
}

}  // namespace venn
