#pragma once

#include <initializer_list>
#include <string_view>

#include "venn/commands/arguments.h"
#include "venn/commands/command.h"
#include "venn/config/config.h"
#include "venn/db/database.h"
#include "venn/resp/reply.h"

namespace venn {

class Engine;
class Session;

// One run of one command: all that its handler sees.
struct Call {
  Call(Session& caller, Command& called, Texts words);

  Engine& engine;
  Session& session;
  const Config& config;
  SharedState& shared;
  Database& db;
  Reply& reply;
  Command& command;
  Texts request;
  Arguments args;

  Random& random() const { return shared.environment.random; }
  // Throws unless the text is a database's number.
  Database& database(std::string_view index) const;
  // Whether setting this deadline should delete the key instead. Never during a replay.
  bool has_passed(int64_t deadline) const {
    return shared.overdue == Overdue::kDelete && deadline <= shared.now;
  }

  // A command that changed data is logged and replicated as it was sent. One that would not replay
  // the same (it is random, depends on the time, or is Venn's own) states its effects instead.
  void log_as(Texts effect);
  void log_as(std::initializer_list<std::string_view> effect) {
    log_as(Texts(effect.begin(), effect.size()));
  }
  // Whether anything takes effects, for those that cost something to put together.
  bool is_logged() const;

  // For jobs, to `co_await`. From a job's first pause to its end, the keys it reads cannot change.
  // Lets others run if the slice is used up.
  Job::Pause pause() const;
  // For a loop that writes a member in each round: looks at the clock only now and then.
  Job::Pause pause_after_member();
  // Sleeps until something has changed. Only if `may_pause`.
  static Job::Pause wait() { return {true, Stop::kWaiting}; }
  // Whether another job is reading the key that this one is to write.
  bool destination_is_held() const;

  // False inside a transaction and during a replay, where a job runs to its end.
  bool may_pause = false;
  bool states_effects = false;
  uint64_t reply_start;
  int64_t nanoseconds = 0;
  int64_t working_memory = 0;

 private:
  uint64_t work_at_last_look_ = 0;
  uint64_t members_written_ = 0;
};

}  // namespace venn
