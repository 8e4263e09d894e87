#pragma once

#include <string>

#include <asio/awaitable.hpp>

#include "venn/replication/handshake.h"
#include "venn/server/connector.h"
#include "venn/server/loop.h"

namespace venn {

// One try at joining a primary: it connects, and carries a handshake's bytes.
class SyncAttempt {
 public:
  SyncAttempt(asio::io_context& io, Loop& loop, Engine& engine, Connector& connector,
              Address primary);

  // Ends with the link handed to the loop, or throws std::runtime_error.
  asio::awaitable<void> run();
  // False once another primary, or none, has been chosen.
  bool is_wanted() const { return generation_ == engine_.replication.role.generation(); }
  // Makes `run` fail if it is no longer wanted, or the primary has been silent for too long.
  void cancel_if_stale();

 private:
  asio::awaitable<void> exchange();
  void load_snapshot();
  void send_sign_of_life();
  void note_progress();

  asio::io_context& io_;
  Loop& loop_;
  Engine& engine_;
  Connector& connector_;
  Address primary_;
  uint64_t generation_;
  Handshake handshake_;
  SocketStream stream_;
  std::string received_;
  int64_t heard_at_;  // steady milliseconds
};

}  // namespace venn
