#pragma once

#include <optional>

#include "venn/engine/execution/gate.h"
#include "venn/engine/execution/invoker.h"
#include "venn/engine/slices/memory_turns.h"

namespace venn {

// What is kept of one caller's request from one turn to the next.
class Execution {
 public:
  bool has_job() const { return call_ != nullptr; }
  // Where the job's reply begins. There must be a job.
  uint64_t reply_start() const { return call_->reply_start; }
  // Whether it waits for something that may never come.
  bool is_blocked() const { return has_job() && stop_ == Stop::kWaiting; }
  // A transaction that has begun runs to its end, even if its client has gone.
  bool must_finish() const {
    return has_job() && call_->command.job_kind() == JobKind::kTransaction;
  }
  bool holds_anything() const {
    return has_job() || !locks.is_empty() || spoiled_ != 0 || memory_.is_queued;
  }
  // Whom its next attempt lets go first.
  LockTable::Defers defers() const { return static_cast<LockTable::Defers>(spoiled_); }

  LockTable::Owner locks;
  bool has_changed_data = false;

 private:
  friend class JobRunner;

  std::optional<Call> call_space_;
  Call* call_ = nullptr;
  Job job_;
  Stop stop_ = Stop::kFinished;
  bool has_paused_ = false;
  Effects effects_;  // a paused transaction's so far
  MemoryTurns::Account memory_;
  uint8_t spoiled_ = 0;  // earlier attempts, up to two
};

// Carries jobs across their pauses, so that each appears to happen at one instant. Until its first
// pause a job has nothing, and costs nothing. From then on it reads a Snapshot, and has locks:
//
//   kind         its instant    its keys' mode    so who waits
//   read         its start      kInUse            nobody
//   write        its last step  kInUse            nobody
//   transaction  its start      kFrozen, or       their writers, and requests that change all keys
//                               kExclusive        their readers too, and those that see all keys
//   external     its last step  kNoWriters        their writers
//
// A transaction is an EXEC, a request of thousands of arguments (see `Parts`), or a job on a long
// bitmap (kLocksKeys). It works on the live keys, and has no snapshot.
// A write is told which members of its inputs have changed, and decides them again. Any other
// change spoils it, as a flush does a read of many keys. It then begins again, with stronger locks:
// a write's second attempt has kNoWriters on its keys, and any third has it on the keyspace, which
// nothing can spoil but a deadline. So every job ends.
class JobRunner {
 public:
  JobRunner(Invoker& invoker, Gate& gate, Scheduler& scheduler)
      : invoker_(invoker),
        gate_(gate),
        locks_(invoker.context().keyspace.shared().locks),
        scheduler_(scheduler),
        memory_(invoker.context().budget, scheduler) {}

  // If it is false, the request is queued for its keys.
  bool admit(Execution& execution, KeyAccess& access, LockTable::Defers defers);
  Progress start(Execution& execution, Caller& caller, const Request& request);
  Progress resume(Execution& execution, const Moment& present);
  // Lets go of everything. The job, if there is one, is dropped.
  void end(Execution& execution);

 private:
  // These two give nothing if the job may go on.
  std::optional<Progress> recheck_write(Execution& execution);
  std::optional<Progress> recheck_read(Execution& execution);
  Progress run(Execution& execution);
  Progress suspend(Execution& execution);
  Progress restart(Execution& execution);
  void drop_job(Execution& execution);
  void lock_keys(Execution& execution);
  void lock_transaction(Execution& execution);
  bool may_take_last_step(Execution& execution);

  Invoker& invoker_;
  Gate& gate_;
  LockTable& locks_;
  Scheduler& scheduler_;
  MemoryTurns memory_;
};

// A lookup clears a set of its due members however many they are. Doing so beforehand, in slices,
// keeps a crowd of them from stalling other clients. False if the slice ended first.
bool clear_due_members(DatabaseHandle database, Texts keys, const SliceTimer& timer);

}  // namespace venn
