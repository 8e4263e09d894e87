#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "venn/engine/execution/call.h"
#include "venn/engine/execution/latency_spikes.h"
#include "venn/engine/execution/stats.h"
#include "venn/replication/peer_connection.h"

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

  // Hears of each step of each call, for as long as it follows them.
  class Listener {
   public:
    explicit Listener(Observers& observers) : observers_(observers) {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener() { follow_calls(false); }

    virtual void after_step(const Call& call, bool is_finished) = 0;

   protected:
    void follow_calls(bool follows) {
      std::erase(observers_.listeners_, this);
      if (follows) observers_.listeners_.push_back(this);
    }

   private:
    Observers& observers_;
  };

  explicit Observers(ServerStats& stats) : stats_(stats) {}

  void after_step(const Call& call, bool is_finished) {
    for (Listener* listener : listeners_) listener->after_step(call, is_finished);
  }
  void on_command(const Call& call);
  // MONITOR shows a script before its commands.
  void on_script_start(const Call& call) const {
    if (!monitors.empty()) show_to_monitors(call);
  }

  std::deque<SlowCommand> slow_commands;  // newest first
  std::set<PeerConnection*> monitors;
  LatencySpikes spikes;

 private:
  void note_duration(const Call& call);
  void add_slow_command(const Call& call);
  void show_to_monitors(const Call& call) const;

  ServerStats& stats_;
  std::vector<Listener*> listeners_;
  uint64_t next_id_ = 0;
};

}  // namespace venn
