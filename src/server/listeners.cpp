#include "venn/server/listeners.h"

#include <filesystem>

#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <fmt/format.h>
#include <grp.h>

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

void give_to_group(const std::string& path, const std::string& name) {
  const group* found = getgrnam(name.c_str());  // NOLINT(concurrency-mt-unsafe): its only caller
  if (found != nullptr && chown(path.c_str(), static_cast<uid_t>(-1), found->gr_gid) == 0) return;
  const std::string cause =
      found == nullptr ? "there is no such group" : std::generic_category().message(errno);
  throw std::runtime_error(
      fmt::format("Cannot give {} to the group {}: {}", quote(path), quote(name), cause));
}

}  // namespace

Listeners::Listeners(asio::io_context& io, Config& config, Log& log)
    : io_(io), config_(config), log_(log) {
  config.has_picked_port = config.port == Config::kAnyFreePort;
  listeners_ = bind_port(config.port, false);
  if (listeners_.empty()) config.port = 0;
  const Group secure = bind_tls_port(config.tls_port);
  if (secure.empty()) config.tls_port = 0;
  replace_tls_listeners(secure);
  if (!config.unixsocket.empty()) listen_on_unix_socket();
  if (listeners_.empty())
    throw std::runtime_error("Nothing to listen on: set port or tls-port and bind, or unixsocket");
}

Listeners::~Listeners() {
  if (!config_.unixsocket.empty()) unlink(config_.unixsocket.c_str());
}

Listeners::Group Listeners::bind_tls_port(int64_t port) { return bind_port(port, true); }

void Listeners::replace_tls_listeners(const Group& group) {
  for (const auto& listener : listeners_) {
    if (listener->uses_tls) listener->socket.close();
  }
  std::erase_if(listeners_, [](const auto& listener) { return listener->uses_tls; });
  listeners_.insert(listeners_.end(), group.begin(), group.end());
}

// An automatic port becomes the one that the first address is given.
Listeners::Group Listeners::bind_port(int64_t& port, bool uses_tls) {
  Group group;
  for (size_t i = 0; port != 0 && i < config_.bind.size(); ++i) {
    const auto number = static_cast<uint16_t>(port == Config::kAnyFreePort ? 0 : port);
    const auto listener = listen_on_tcp(config_.bind[i], number);
    if (!listener) continue;
    listener->uses_tls = uses_tls;
    port = as_tcp(listener->socket.local_endpoint()).port();
    group.push_back(listener);
  }
  return group;
}

std::shared_ptr<Listeners::Listener> Listeners::listen(const StreamProtocol::endpoint& endpoint) {
  ListeningSocket socket(io_.get_executor(), endpoint.protocol());
  socket.set_option(ListeningSocket::reuse_address(true));
  if (endpoint.protocol().family() == AF_INET6) socket.set_option(asio::ip::v6_only(true));
  socket.bind(endpoint);
  socket.listen(static_cast<int>(config_.tcp_backlog));
  return std::make_shared<Listener>(Listener{std::move(socket)});
}

// Null if the address may be done without.
std::shared_ptr<Listeners::Listener> Listeners::listen_on_tcp(std::string_view address,
                                                              uint16_t port) {
  const bool is_optional = address.starts_with('-');
  address.remove_prefix(is_optional ? 1 : 0);
  try {
    return listen(asio::ip::tcp::endpoint(resolve_bind_address(io_, address), port));
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (is_optional && cause == EADDRNOTAVAIL) return nullptr;
    if (lacks_protocol(address, cause)) {
      if (!is_optional)
        log_.warning(
            fmt::format("Not listening on {}: this host lacks its protocol", quote(address)));
      return nullptr;
    }
    throw std::runtime_error(fmt::format("Cannot listen on {}, port {}: {}", quote(address), port,
                                         error.code().message()));
  }
}

void Listeners::listen_on_unix_socket() {
  const std::string& path = config_.unixsocket;
  try {
    if (std::filesystem::is_socket(path)) std::filesystem::remove(path);
    listeners_.push_back(listen(asio::local::stream_protocol::endpoint(path)));
    if (!config_.unixsocketgroup.empty()) give_to_group(path, config_.unixsocketgroup);
    if (config_.unixsocketperm != 0)
      std::filesystem::permissions(path,
                                   static_cast<std::filesystem::perms>(config_.unixsocketperm));
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("Cannot listen on {}: {}", quote(path), error.code().message()));
  }
}

void Listeners::accept_into(Acceptor& acceptor) {
  for (const auto& listener : listeners_) {
    if (!listener->is_accepting) accept(listener, acceptor);
  }
}

void Listeners::accept(const std::shared_ptr<Listener>& listener, Acceptor& acceptor) {
  listener->is_accepting = true;
  listener->socket.async_accept(
      io_.get_executor(), [this, listener, &acceptor](std::error_code error, Socket socket) {
        if (!listener->socket.is_open()) return;
        // Trying again at once would spin while descriptors are short, so that is left to the tick.
        listener->is_accepting = false;
        if (error && !listener->is_failing)
          log_.warning("Cannot accept clients for now: " + error.message());
        listener->is_failing = static_cast<bool>(error);
        if (error) return;
        acceptor.receive(std::move(socket), listener->uses_tls);
        accept(listener, acceptor);
      });
}

}  // namespace venn
