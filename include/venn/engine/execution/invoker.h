#pragma once

#include "venn/engine/execution/call.h"
#include "venn/engine/execution/effect_filter.h"
#include "venn/engine/execution/observers.h"

namespace venn {

// Runs a handler that has passed the gate, and does what must follow it: an error becomes its
// reply, a change is recorded in the journal, and the observers hear of it.
class Invoker {
 public:
  Invoker(const CallContext& context, Observers& observers, ServerStats& stats,
          EffectFilter& filter)
      : context_(context), observers_(observers), stats_(stats), filter_(filter) {}

  const CallContext& context() const { return context_; }

  void run_to_end(Call& call);
  // Begins the job if it is empty, and runs it until it stops. At its first pause it gets a
  // snapshot.
  Stop run_slice(Call& call, Job& job);
  // Runs the commands of the caller's transaction as parts of `outer`, and ends it.
  Job run_queue(Call& outer);
  // Runs what takes the place of a write from a primary or a log.
  void run_replacements(Caller& caller, const Translation& translation);

  // Puts the error in place of the call's reply.
  void fail(Call& call, const std::runtime_error& error);
  void reply_error(Caller& caller, const Request& request, std::string_view error);

 private:
  template <typename Step>
  Stop run(Call& call, Step&& step);
  size_t heap_limit_for(const Call& call, size_t heap) const;
  bool is_still_allowed(Caller& caller, const Transaction::Queued& queued,
                        const KeyAccess& undelivered);

  CallContext context_;
  Observers& observers_;
  ServerStats& stats_;
  EffectFilter& filter_;
};

}  // namespace venn
