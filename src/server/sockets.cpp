#include "venn/server/sockets.h"

#include <asio/ip/tcp.hpp>
#include <fmt/format.h>
#include <netinet/tcp.h>

namespace venn {
namespace {

std::string host_and_port(const asio::ip::tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return fmt::format("{}:{}", endpoint.address().is_v6() ? '[' + host + ']' : host,
                     endpoint.port());
}

void probe_when_idle(Socket& socket, int seconds) {
  constexpr int kProbes = 3;
  socket.set_option(Socket::keep_alive(true));
  for (const auto& [option, value] : {std::pair{TCP_KEEPIDLE, seconds},
                                      {TCP_KEEPINTVL, std::max(1, seconds / kProbes)},
                                      {TCP_KEEPCNT, kProbes}}) {
    setsockopt(socket.native_handle(), IPPROTO_TCP, option, &value, sizeof(value));
  }
}

}  // namespace

asio::ip::tcp::endpoint as_tcp(const StreamProtocol::endpoint& generic) {
  asio::ip::tcp::endpoint endpoint;
  std::memcpy(endpoint.data(), generic.data(), generic.size());
  return endpoint;
}

std::string describe_peer(const Socket& socket) {
  std::error_code error;
  const StreamProtocol::endpoint remote = socket.remote_endpoint(error);
  return error ? "a peer that has gone" : host_and_port(as_tcp(remote));
}

Peer prepare_socket(Socket& socket, const Config& config) {
  socket.non_blocking(true);
  const StreamProtocol::endpoint local = socket.local_endpoint();
  if (local.protocol().family() == AF_UNIX) {
    return {config.unixsocket + ":0", config.unixsocket + ":0", socket.native_handle(), true};
  }
  socket.set_option(asio::ip::tcp::no_delay(true));
  if (config.tcp_keepalive > 0) probe_when_idle(socket, static_cast<int>(config.tcp_keepalive));
  const auto remote = as_tcp(socket.remote_endpoint());
  return {host_and_port(remote), host_and_port(as_tcp(local)), socket.native_handle(),
          remote.address().is_loopback()};
}

}  // namespace venn
