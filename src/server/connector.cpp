#include "venn/server/connector.h"

#include <asio/connect.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>

namespace venn {
namespace {

using Endpoints = std::vector<StreamProtocol::endpoint>;

void check_still_wanted(const SocketStream& stream) {
  if (stream.was_closed()) throw std::runtime_error("it could not be reached in time");
}

}  // namespace

asio::awaitable<void> Connector::connect(SocketStream& stream, Address address, bool uses_tls) {
  std::error_code is_a_name;
  const asio::ip::address number = asio::ip::make_address(address.host, is_a_name);
  Endpoints endpoints;
  if (is_a_name) {
    endpoints = co_await look_up(stream, address);
  } else {
    endpoints.emplace_back(asio::ip::tcp::endpoint(number, static_cast<uint16_t>(address.port)));
  }
  check_still_wanted(stream);
  Socket& socket = stream.socket();
  co_await asio::async_connect(socket, endpoints, asio::use_awaitable);
  check_still_wanted(stream);
  socket.non_blocking(true);
  socket.set_option(asio::ip::tcp::no_delay(true));
  if (!uses_tls) co_return;
  auto session = tls_.connect(socket.native_handle(), address.host, !is_a_name);
  co_await stream.start_tls(std::move(session));
}

// Asio's own resolver has a thread whose allocations the memory meter could not follow.
asio::awaitable<Endpoints> Connector::look_up(SocketStream& stream, Address address) {
  const auto endpoints = std::make_shared<Endpoints>();
  std::future<void> done = resolver_.run_on_thread([endpoints, address] {
    asio::io_context unused;
    const auto found = asio::ip::tcp::resolver(unused).resolve(
        address.host, std::to_string(address.port), asio::ip::resolver_base::numeric_service);
    for (const auto& entry : found) endpoints->emplace_back(entry.endpoint());
  });
  for (asio::steady_timer pause(stream.socket().get_executor()); !is_ready(done);) {
    if (stream.was_closed()) throw std::runtime_error("its name could not be looked up in time");
    pause.expires_after(std::chrono::milliseconds(1));
    co_await pause.async_wait(asio::use_awaitable);
  }
  done.get();
  co_return *endpoints;
}

}  // namespace venn
