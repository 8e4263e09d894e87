#pragma once

#include "venn/platform/background.h"
#include "venn/server/socket_stream.h"
#include "venn/server/tls/tls_contexts.h"

namespace venn {

// The one way to open a stream to another server.
class Connector {
 public:
  // Names are looked up on `resolver`'s thread.
  Connector(Background& resolver, const TlsContexts& tls) : resolver_(resolver), tls_(tls) {}

  // `uses_tls` is `tls-replication` or `tls-cluster`. Throws std::runtime_error. It has no patience
  // of its own: to give up, close the stream.
  asio::awaitable<void> connect(SocketStream& stream, Address address, bool uses_tls);

 private:
  asio::awaitable<std::vector<StreamProtocol::endpoint>> look_up(SocketStream& stream,
                                                                 Address address);

  Background& resolver_;
  const TlsContexts& tls_;
};

}  // namespace venn
