#pragma once

#include <functional>

#include "venn/engine/execution/availability.h"
#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/room_maker.h"
#include "venn/engine/execution/router.h"
#include "venn/replication/replication.h"

namespace venn {

// How far a request has come.
enum class Progress : uint8_t {
  kDone,
  kYielded,  // it goes on after the others' turns
  kWaiting,  // it goes on when something has changed
};

// The one place that decides whether a request may run: its name and arity, authentication,
// the user's rights, memory, the disk, and this server's part in replication.
class Gate {
 public:
  Gate(const Config& config, const Availability& availability, RoomMaker& room,
       const Persistence& persistence, const Replication& replication)
      : config_(config),
        availability_(availability),
        room_(room),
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

  // For scripts, whose commands can neither wait nor have keys evicted under them.
  void check_writable() const;
  bool found_memory_full() const { return found_memory_full_; }
  bool is_stale() const;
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
  void check_standing(const Caller& caller, const Command& command) const;

  const Config& config_;
  const Availability& availability_;
  RoomMaker& room_;
  const Persistence& persistence_;
  const Replication& replication_;
  bool found_memory_full_ = false;
};

}  // namespace venn
