#pragma once

#include <map>
#include <memory>

#include "venn/server/loop.h"
#include "venn/server/tls/tls_contexts.h"

namespace venn {

// Takes accepted sockets to the loop: plain ones at once, and others after their TLS handshake.
class Acceptor {
 public:
  Acceptor(asio::io_context& io, Loop& loop, Engine& engine, const TlsContexts& tls)
      : io_(io), loop_(loop), engine_(engine), tls_(tls) {}

  void receive(Socket socket, bool uses_tls);
  // Ends the handshakes that have taken too long, and the oldest if there are too many.
  void drop_laggards();

 private:
  struct Arrival {
    SocketStream stream;
    int64_t arrived_at;  // steady milliseconds
  };

  void begin_handshake(Socket socket);
  void admit(SocketStream stream);
  void report_failure(SocketStream& stream, std::string_view cause);

  asio::io_context& io_;
  Loop& loop_;
  Engine& engine_;
  const TlsContexts& tls_;
  std::map<uint64_t, std::shared_ptr<Arrival>> arrivals_;  // oldest first
  uint64_t last_number_ = 0;
  int64_t next_warning_at_ = 0;  // steady milliseconds
};

}  // namespace venn
