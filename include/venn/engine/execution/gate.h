#pragma once

#include <functional>

#include "venn/engine/execution/availability.h"
#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/evictor.h"
#include "venn/engine/execution/router.h"
#include "venn/engine/execution/script_flags.h"
#include "venn/replication/replication.h"

namespace venn {

// How far a request has come.
enum class Progress : uint8_t {
  kDone,
  kYielded,  // it goes on after the others' turns
  kWaiting,  // it goes on when something has changed
  kQueued,   // it goes on when the lock table wakes it
};

// The one place that decides whether a request may run: its name and arity, authentication,
// the user's rights, memory, the disk, and this server's part in replication.
class Gate {
 public:
  Gate(const Config& config, const Availability& availability, const MemoryBudget& budget,
       Evictor& evictor, const Persistence& persistence, const Replication& replication)
      : config_(config),
        availability_(availability),
        budget_(budget),
        evictor_(evictor),
        persistence_(persistence),
        replication_(replication) {}

  // Throws the error if it may not run. Anything but kDone means that it must ask again.
  Progress check(const Caller& caller, const Request& request);
  // The part of that for a write with these flags.
  Progress check_write(unsigned flags);
  // And the part that depends on who owns its slot. False if it must wait.
  bool check_route(const Caller& caller, const Request& request) const {
    return router == nullptr || router->check(caller, request);
  }

  // And the part that depends on the disk and on this server's role.
  void check_writable() const;
  // And the part for the members that are due in the keys that it is about to look up.
  void check_expiry(const Caller& caller, Texts keys) const;

  // A script, and then each of its commands, which can neither wait nor have keys evicted.
  struct RunningScript {
    const Caller* client;
    bool is_read_only;  // by the command that runs it
    ScriptFlags flags;
    std::optional<HashSlot> slot;  // of the keys that it has named or used, in Cluster mode
  };
  RunningScript check_script(const Caller& client, const Request& request,
                             const ScriptFlags& flags) const;
  void check_in_script(RunningScript& script, const Caller& caller, const Request& request) const;

  const Availability& availability() const { return availability_; }

  // Null outside Cluster mode.
  Router* router = nullptr;
  // Whether the script that a request would run has declared that it does not write.
  std::function<bool(Texts request)> declares_no_writes = [](Texts) { return false; };

 private:
  bool is_held_back(const Caller& caller, const Command& command, unsigned flags) const;
  bool may_script_write(const Caller& caller, const Request& request) const;
  Progress prepare_for_script();
  void check_disk() const;
  void check_caller_state(const Caller& caller, const Command& command) const;
  void check_request_fits(const Caller& caller, const Request& request) const;
  void check_removal(const Caller& caller, const Command& command) const;
  bool is_stale() const;
  [[noreturn]] void refuse_for_memory() const;

  const Config& config_;
  const Availability& availability_;
  const MemoryBudget& budget_;
  Evictor& evictor_;
  const Persistence& persistence_;
  const Replication& replication_;
  bool found_memory_full_ = false;
};

}  // namespace venn
