#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "venn/engine/engine.h"
#include "venn/server/connection.h"

namespace venn {

// Shares the one thread between connections and the engine's sliced work.
class Loop final : Connection::Owner {
 public:
  Loop(asio::io_context& io, Engine& engine) : io_(io), engine_(engine) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() override;

  // Throws std::system_error if the peer has already gone.
  Session& adopt(SocketStream stream, Role role);
  // To be called after anything that may have given the engine work, or told it to stop.
  void keep_working() {
    if (engine_.availability.has_stopped) {
      io_.stop();
    } else if (!is_slice_posted_ && engine_.has_work()) {
      post_slice();
    }
  }
  // Gives other clients a turn from inside a request that cannot return to the loop yet.
  void serve_from_within();
  void check_for_hangups();
  // Sends the replies that sockets take at once, before the process ends.
  void send_last_replies();

 private:
  // The connection is pumped in the next round, once the engine has settled.
  void wake(std::shared_ptr<Connection> connection) override;
  void on_input(Connection& connection) override;
  void forget(const std::shared_ptr<Connection>& connection) override {
    connections_.erase(connection);
  }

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
