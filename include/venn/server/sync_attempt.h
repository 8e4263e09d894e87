#pragma once

#include <string>
#include <utility>
#include <vector>

#include <asio/awaitable.hpp>
#include <asio/ip/tcp.hpp>

#include "venn/server/loop.h"

namespace venn {

// One try at joining a primary: connect, shake hands, then resume or load its snapshot.
class SyncAttempt {
 public:
  SyncAttempt(asio::io_context& io, Loop& loop, Address primary);

  // Ends with the link handed to the loop, or throws std::runtime_error.
  asio::awaitable<void> run();
  // False once another primary, or none, has been chosen.
  bool is_wanted() const { return generation_ == engine_.upstream.generation; }
  // Makes `run` fail if it is no longer wanted, or the primary has been silent for too long.
  void cancel_if_stale();

 private:
  using Request = std::vector<std::string>;

  std::vector<Request> introductions() const;
  Request sync_request() const;
  asio::awaitable<void> connect();
  asio::awaitable<std::string> ask(const Request& request);
  asio::awaitable<void> receive();
  asio::awaitable<std::string> read_line();
  asio::awaitable<void> receive_snapshot(File& file);
  void note_progress();

  Loop& loop_;
  Engine& engine_;
  Address primary_;
  uint64_t generation_;
  asio::ip::tcp::resolver resolver_;
  Socket socket_;
  std::string received_;
  int64_t heard_at_;  // steady milliseconds
};

}  // namespace venn
