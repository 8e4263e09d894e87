#pragma once

#include "venn/engine/slices/job_runner.h"

namespace venn {

// Takes a request through the gate and past the locks to its handler, and commits what came of it.
class Dispatcher {
 public:
  Dispatcher(Gate& gate, Invoker& invoker, JobRunner& jobs, EffectFilter& filter,
             Replication& replication)
      : gate_(gate),
        locks_(invoker.context().keyspace.shared().locks),
        invoker_(invoker),
        jobs_(jobs),
        filter_(filter),
        replication_(replication) {}

  // Unless it returns kDone, it is to be called again with the same request. If `is_timed` is
  // false, the next request must be of the same command.
  Progress advance(Caller& caller, Execution& execution, const Request& request,
                   bool is_timed = true);
  // For a caller that is leaving. A half-done transaction must have been finished first.
  void abandon(Execution& execution) { jobs_.end(execution); }

 private:
  Progress begin(Caller& caller, Execution& execution, const Request& request, bool is_timed);
  Progress begin_effect(Caller& caller, Execution& execution, const Request& request);
  bool is_prepared(Caller& caller, const Request& request);
  void note_write(Caller& caller);
  bool may_use_keys(Caller& caller, Execution& execution, const Request& request);
  void reject(Caller& caller, const Request& request, const CommandError& refusal);

  Gate& gate_;
  LockTable& locks_;
  Invoker& invoker_;
  JobRunner& jobs_;
  EffectFilter& filter_;
  Replication& replication_;
};

}  // namespace venn
