#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "venn/commands/call.h"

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

  void on_command(const Call& call);

  std::deque<SlowCommand> slow_commands;  // newest first
  std::set<Session*> monitors;

 private:
  void add_slow_command(const Call& call);
  void show_to_monitors(const Call& call) const;

  uint64_t next_id_ = 0;
};

}  // namespace venn
