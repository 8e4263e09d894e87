#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "venn/engine/execution/gate.h"
#include "venn/engine/execution/invoker.h"
#include "venn/engine/slices/holds.h"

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
  bool must_finish() const { return has_job() && call_->command.has(kRunsQueue); }

  bool holds_anything() const {
    return has_job() || !claim.is_empty() || was_outrun_ || was_crowded_out_;
  }

  Holds::Claim claim;
  bool has_changed_data = false;

 private:
  friend class JobRunner;

  std::optional<Call> call_space_;
  Call* call_ = nullptr;
  Job job_;
  Stop stop_ = Stop::kFinished;

  // From its first pause.
  bool has_paused_ = false;
  int64_t instant_ = 0;  // Unix milliseconds
  std::vector<const Value*> pinned_;
  size_t pinned_members_ = 0;
  std::unique_ptr<InputChanges> input_changes_;
  Effects effects_;
  size_t working_memory_ = 0;
  size_t promised_memory_ = 0;

  // From earlier attempts at the same request.
  bool was_outrun_ = false;
  bool was_crowded_out_ = false;
};

// Carries jobs across their pauses, so that each appears to happen at one instant:
//
// - A read happens at its start. Its inputs are pinned, and writers change clones of them.
// - A write happens at its last step. It is told which members of its inputs have changed, and
//   begins again if an input is replaced.
// - A transaction holds its keys.
// - A job that shows its keys to another server can never begin again, so it detains them.
//
// When memory is short, it has them run in turn.
class JobRunner {
 public:
  JobRunner(Invoker& invoker, Gate& gate, Holds& holds, Scheduler& scheduler, MemoryBudget& budget)
      : invoker_(invoker), gate_(gate), holds_(holds), scheduler_(scheduler), budget_(budget) {}

  Progress start(Execution& execution, Caller& caller, const Request& request);
  Progress resume(Execution& execution);
  // Lets go of everything. The job, if there is one, is dropped.
  void end(Execution& execution);

 private:
  Progress run(Execution& execution);
  Progress suspend(Execution& execution);
  Progress restart(Execution& execution);
  void drop_job(Execution& execution);

  void isolate(Execution& execution);
  bool may_still_write(const Call& call);
  bool may_take_last_step(Execution& execution);

  bool has_memory_for(Execution& execution, const Caller& caller, const Command& command);
  bool takes_memory_turn(const Execution& execution);
  void give_up_memory_turn(const Execution& execution);

  Invoker& invoker_;
  Gate& gate_;
  Holds& holds_;
  Scheduler& scheduler_;
  MemoryBudget& budget_;
  const Execution* memory_turn_ = nullptr;  // the job that goes on when memory is short
  size_t promised_memory_ = 0;              // to paused transactions, which cannot be held up
};

}  // namespace venn
