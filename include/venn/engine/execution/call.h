#pragma once

#include <initializer_list>
#include <string_view>

#include "venn/db/keyspace.h"
#include "venn/db/snapshot.h"
#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/event_names.h"
#include "venn/engine/execution/journal.h"
#include "venn/engine/slices/input_changes.h"
#include "venn/engine/slices/slice_timer.h"

namespace venn {

// The whole server. Only `with_parts` opens it, to hand a handler the parts that it names.
class Instance;

// What every call has in common.
struct CallContext {
  const Config& config;
  Keyspace& keyspace;
  Journal& journal;
  SliceTimer& timer;
  MemoryBudget& budget;
  Instance& instance;
};

// One run of one command: what every handler sees.
struct Call {
  Call(const CallContext& common, Caller& from, Command& called, Texts words)
      : context(common),
        caller(from),
        config(common.config),
        shared(common.keyspace.shared()),
        db(*from.db, from.moment, called.counts_lookups()),
        reply(from.reply),
        command(called),
        request(words),
        args(words.subspan(called.container == nullptr ? 1 : 2)),
        reply_start(reply.position()) {}

  const CallContext& context;
  Caller& caller;
  const Config& config;
  SharedState& shared;
  DatabaseHandle db;
  Reply& reply;
  Command& command;
  Texts request;
  Arguments args;
  const uint64_t reply_start;

  int64_t now() const { return caller.moment.now; }  // Unix milliseconds
  Random& random() const { return shared.environment.random; }
  // Throws unless the text is a database's number.
  DatabaseHandle database(std::string_view index) const;
  // Whether setting this deadline should delete the key instead. Never during a replay.
  bool has_passed(int64_t deadline) const {
    return caller.moment.overdue == Overdue::kDelete && deadline <= now();
  }
  // Must come before one allocation that may be large. Throws OOM if it would pass the ceiling.
  void check_room_for(size_t bytes) const;

  // A command that changed data is logged and replicated as it was sent. One that would not replay
  // the same (it is random, or depends on the time) states its effects instead.
  void log_as(Texts effect) {
    states_effects = true;
    context.journal.record(db.index(), effect);
  }
  void log_as(std::initializer_list<std::string_view> effect) {
    log_as(Texts(effect.begin(), effect.size()));
  }
  void log_as(Effects effects) {
    states_effects = true;
    context.journal.record(std::move(effects));
  }
  void log_as(Texts effect, const Effects& for_foreign_replicas) {
    states_effects = true;
    context.journal.record(db.index(), effect, for_foreign_replicas);
  }
  // Whether anything takes effects, for those that cost something to put together.
  bool is_logged() const { return context.journal.is_wanted(); }

  // For jobs, to `co_await`. The values that a job read before its first pause stay as they were.
  // Lets others run if the slice is used up. Throws OOM if the job has outgrown its memory, even
  // where it may not pause.
  Job::Pause pause() const {
    if (context.budget.used() > heap_limit) [[unlikely]]
      give_up_for_memory();
    return {may_pause && context.timer.check_slice_over(earliest_pause), Stop::kSliceOver};
  }
  // For a loop that writes a member in each round: looks at the clock only now and then.
  Job::Pause pause_after_member();
  // Must come just before a job's changes. Waits until nobody has locked the request's keys.
  Job::Pause last_step() const { return {snapshot && !caller.transaction, Stop::kLastStep}; }
  // Sleeps until something has changed. Only if `may_wait`.
  static Job::Pause wait() { return {true, Stop::kWaiting}; }
  bool may_wait() const { return may_pause && !caller.transaction; }

  const EventNames* events = &events::kUsual;
  // False wherever a job has to run to its end.
  bool may_pause = false;
  bool states_effects = false;
  bool has_changed_data = false;
  // Set when others have spoiled a paused job's work.
  bool must_restart = false;
  // False if the time that it takes is left to be counted with the next command's.
  bool is_timed = true;
  int64_t earliest_pause = 0;  // steady nanoseconds
  // These two are null until it pauses. The second is for a write outside a transaction.
  std::unique_ptr<Snapshot> snapshot;
  std::unique_ptr<InputChanges> input_changes;
  int64_t nanoseconds = 0;
  // What a job's slices have added to the heap, its reply included.
  int64_t allocated = 0;
  size_t heap_limit = SIZE_MAX;  // for this slice
  uint64_t changes_before = 0;   // the keyspace's count, before this step
  // Whether it failed for want of memory, or of room for its reply.
  bool was_too_large = false;

 private:
  void give_up_for_memory() const;

  uint64_t work_at_last_look_ = 0;
  uint64_t members_written_ = 0;
};

}  // namespace venn
