#pragma once

#include <memory>
#include <vector>

#include "venn/server/acceptor.h"

namespace venn {

// The sockets that clients connect to.
class Listeners {
 public:
  struct Listener {
    ListeningSocket socket;
    bool uses_tls = false;
    bool is_accepting = false;
    bool is_failing = false;
  };
  using Group = std::vector<std::shared_ptr<Listener>>;

  // Binds them all, and replaces an automatic port with the one taken. Throws std::runtime_error.
  Listeners(asio::io_context& io, Config& config, Log& log);
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners();

  // Starts accepting, or starts again after running out of descriptors.
  void accept_into(Acceptor& acceptor);

  // A change of `tls-port` takes two steps, of which only the first can fail.
  Group bind_tls_port(int64_t port);
  void replace_tls_listeners(const Group& group);

 private:
  Group bind_port(int64_t& port, bool uses_tls);
  std::shared_ptr<Listener> listen(const StreamProtocol::endpoint& endpoint);
  std::shared_ptr<Listener> listen_on_tcp(std::string_view address, uint16_t port);
  void listen_on_unix_socket();
  void accept(const std::shared_ptr<Listener>& listener, Acceptor& acceptor);

  asio::io_context& io_;
  Config& config_;
  Log& log_;
  Group listeners_;
};

}  // namespace venn
