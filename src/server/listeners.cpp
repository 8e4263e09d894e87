#include "venn/server/listeners.h"

#include <filesystem>

#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <fmt/format.h>

namespace venn {
namespace {

asio::ip::address resolve_bind_address(asio::io_context& io, std::string_view name) {
  if (name == "*") return asio::ip::address_v4::any();
  if (name == "::*") return asio::ip::address_v6::any();
  // As in Redis, a name without a colon means IPv4.
  const auto family =
      name.find(':') == std::string_view::npos ? asio::ip::tcp::v4() : asio::ip::tcp::v6();
  return asio::ip::tcp::resolver(io)
      .resolve(family, name, "0", asio::ip::resolver_base::passive)
      .begin()
      ->endpoint()
      .address();
}

// The kernel was built or booted without the protocol or, if even ::1 is missing, has it off.
bool lacks_protocol(std::string_view address, int error) {
  return error == EAFNOSUPPORT || error == EPFNOSUPPORT || error == EPROTONOSUPPORT ||
         error == ENOPROTOOPT || (error == EADDRNOTAVAIL && address == "::1");
}

}  // namespace

Listeners::Listeners(asio::io_context& io, Config& config, Log& log) : io_(io), config_(config) {
  for (size_t i = 0; config.port != 0 && i < config.bind.size(); ++i)
    listen_on_tcp(config.bind[i], log);
  if (listeners_.empty()) config.port = 0;
  if (!config.unixsocket.empty()) listen_on_unix_socket();
  if (listeners_.empty())
    throw std::runtime_error("Nothing to listen on: set port and bind, or unixsocket");
}

Listeners::~Listeners() {
  if (!config_.unixsocket.empty()) unlink(config_.unixsocket.c_str());
}

void Listeners::listen(const StreamProtocol::endpoint& endpoint) {
  Acceptor acceptor(io_.get_executor(), endpoint.protocol());
  acceptor.set_option(Acceptor::reuse_address(true));
  if (endpoint.protocol().family() == AF_INET6) acceptor.set_option(asio::ip::v6_only(true));
  acceptor.bind(endpoint);
  acceptor.listen(static_cast<int>(config_.tcp_backlog));
  listeners_.push_back({std::move(acceptor)});
}

void Listeners::listen_on_tcp(std::string_view address, Log& log) {
  const bool is_optional = address.starts_with('-');
  address.remove_prefix(is_optional ? 1 : 0);
  const auto port = static_cast<uint16_t>(config_.port == Config::kAnyFreePort ? 0 : config_.port);
  try {
    listen(asio::ip::tcp::endpoint(resolve_bind_address(io_, address), port));
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (is_optional && cause == EADDRNOTAVAIL) return;
    if (lacks_protocol(address, cause)) {
      if (!is_optional)
        log.warning(
            fmt::format("Not listening on {}: this host lacks its protocol", quote(address)));
      return;
    }
    throw std::runtime_error(fmt::format("Cannot listen on {}, port {}: {}", quote(address), port,
                                         error.code().message()));
  }
  config_.has_picked_port |= port == 0;
  config_.port = as_tcp(listeners_.back().acceptor.local_endpoint()).port();
}

void Listeners::listen_on_unix_socket() {
  const std::string& path = config_.unixsocket;
  try {
    if (std::filesystem::is_socket(path)) std::filesystem::remove(path);
    listen(asio::local::stream_protocol::endpoint(path));
    if (config_.unixsocketperm != 0)
      std::filesystem::permissions(path,
                                   static_cast<std::filesystem::perms>(config_.unixsocketperm));
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("Cannot listen on {}: {}", quote(path), error.code().message()));
  }
}

void Listeners::accept_into(Loop& loop, Log& log) {
  for (Listener& listener : listeners_) {
    if (!listener.is_accepting) accept(listener, loop, log);
  }
}

void Listeners::accept(Listener& listener, Loop& loop, Log& log) {
  listener.is_accepting = true;
  listener.acceptor.async_accept(
      io_.get_executor(), [this, &listener, &loop, &log](std::error_code error, Socket socket) {
        // Trying again at once would spin while descriptors are short, so that is left to the tick.
        listener.is_accepting = false;
        if (error && !listener.is_failing)
          log.warning("Cannot accept clients for now: " + error.message());
        listener.is_failing = static_cast<bool>(error);
        if (error) return;
        try {
          loop.adopt(std::move(socket), Role::kClient);
        } catch (const std::system_error& gone) {
          log.verbose(fmt::format("A client left as it arrived: {}", gone.what()));
        }
        accept(listener, loop, log);
      });
}

}  // namespace venn
