#pragma once

#include <list>

#include "venn/server/loop.h"

namespace venn {

// The sockets that clients connect to.
class Listeners {
 public:
  // Binds them all, and replaces an automatic port with the one taken. Throws std::runtime_error.
  Listeners(asio::io_context& io, Config& config, Log& log);
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners();

  // Starts accepting, or starts again after running out of descriptors.
  void accept_into(Loop& loop, Log& log);

 private:
  struct Listener {
    Acceptor acceptor;
    bool is_accepting = false;
    bool is_failing = false;
  };

  void listen(const StreamProtocol::endpoint& endpoint);
  void listen_on_tcp(std::string_view address, Log& log);
  void listen_on_unix_socket();
  void accept(Listener& listener, Loop& loop, Log& log);

  asio::io_context& io_;
  Config& config_;
  std::list<Listener> listeners_;
};

}  // namespace venn
