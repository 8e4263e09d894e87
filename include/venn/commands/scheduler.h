#pragma once

#include <algorithm>
#include <deque>
#include <list>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "venn/commands/job.h"
#include "venn/db/shared_state.h"

namespace venn {

class Session;
struct Call;
struct Command;

// Shares the one thread among clients whose work does not fit a slice, and keeps it atomic.
//
// A job that pauses holds the keys that it reads, and takes effect in its last step. A command that
// would change a held key waits in line. A new job may not hold a key that someone ahead of it in
// line wants, so writers do not starve. A job begins only when its destination is not held, so it
// can only ever wait for younger jobs, and there is no deadlock.
class Scheduler {
 public:
  explicit Scheduler(SharedState& shared) : shared_(shared) {}

  bool has_jobs() const { return !holds_.empty(); }
  bool has_turns() const { return !turns_.empty(); }
  size_t waiting() const { return line_.size(); }
  // What paused jobs have allocated.
  size_t working_memory() const {
    return static_cast<size_t>(std::max<int64_t>(working_memory_, 0));
  }
  bool is_held_by_others(const Session& session, std::string_view key) const;

  // Puts a session in line if its command would change a held key.
  bool wait_if_held(Session& session, const Command& command, Texts request);
  void stop_waiting(Session& session) {
    if (!line_.empty()) leave_line(session);
  }
  // `allocated` is by how much its last slice made the heap grow.
  void suspend_job(Session& session, Call& call, Stop stop, int64_t allocated);
  // Drops the session's job, finished or not, and lets go of its keys.
  void end_job(Session& session);
  // The session has more to run, after the others' turns.
  void yield(Session& session);

  // Gives the next session its turn.
  void run_turn();
  // Lets all who wait look again.
  void wake_all();
  // Has every job begin again, through the gate: the data, or the right to write, is changing.
  void restart_jobs();
  void remove(Session& session);

 private:
  using Keys = std::vector<std::string_view>;

  struct Waiter {
    Session* session;
    Keys wanted;
    bool wants_all = false;
    bool is_asleep = true;
  };

  bool is_wanted_ahead(const Session& session, const Keys& keys) const;
  void join_line(Session& session, Keys wanted, bool wants_all);
  void leave_line(Session& session);
  void undo_job(Session& session, const Call& call);

  SharedState& shared_;
  std::deque<Session*> turns_;
  std::list<Waiter> line_;
  std::unordered_map<const Session*, std::list<Waiter>::iterator> places_;
  bool has_sleepers_ = false;
  int64_t working_memory_ = 0;
  std::unordered_map<const Session*, Keys> holds_;
};

}  // namespace venn
