#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "venn/engine/execution/call.h"
#include "venn/engine/execution/stats.h"
#include "venn/replication/link.h"

namespace venn {

// Those who hear of each finished command: statistics, SLOWLOG and MONITOR. None sees a password.
class Observers {
 public:
  struct SlowCommand {
    uint64_t id;
    int64_t unix_seconds;
    int64_t microseconds;
    std::vector<std::string> words;
    std::string address;
    std::string client_name;
  };

  explicit Observers(ServerStats& stats) : stats_(stats) {}

  void on_command(const Call& call);

  std::deque<SlowCommand> slow_commands;  // newest first
  std::set<Link*> monitors;

 private:
  void add_slow_command(const Call& call);
  void show_to_monitors(const Call& call) const;

  ServerStats& stats_;
  uint64_t next_id_ = 0;
};

}  // namespace venn
