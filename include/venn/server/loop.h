#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "venn/commands/engine.h"
#include "venn/server/connection.h"

namespace venn {

// Shares the one thread between connections and the engine's sliced work.
class Loop {
 public:
  Loop(asio::io_context& io, Engine& engine) : io_(io), engine_(engine) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  Engine& engine() { return engine_; }

  // Throws std::system_error if the peer has already gone.
  Session& adopt(Socket socket, Role role);
  void forget(const std::shared_ptr<Connection>& connection) { connections_.erase(connection); }
  // The connection is pumped in the next round, once the log is flushed.
  void wake(std::shared_ptr<Connection> connection);
  // To be called after anything that may have given the engine work, or told it to stop.
  void keep_working() {
    if (engine_.is_stopping) {
      io_.stop();
    } else if (!is_slice_posted_ && engine_.has_work()) {
      post_slice();
    }
  }
  void check_for_hangups();
  // Sends the replies that sockets take at once, before the process ends.
  void send_last_replies();

 private:
  void post_slice();
  void run_round();

  asio::io_context& io_;
  Engine& engine_;
  std::unordered_set<std::shared_ptr<Connection>> connections_;
  std::vector<std::shared_ptr<Connection>> woken_;
  bool is_round_posted_ = false;
  bool is_slice_posted_ = false;
};

}  // namespace venn
