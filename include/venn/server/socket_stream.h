#pragma once

#include <memory>
#include <span>
#include <string_view>

#include <asio/awaitable.hpp>
#include <asio/post.hpp>

#include "venn/server/sockets.h"
#include "venn/server/tls/tls_session.h"

namespace venn {

// A socket, with or without TLS on it. It must stay where it is while an operation is under way.
//
// Asio waits and OpenSSL reads and writes, because asio::ssl::stream has no write that returns at
// once. A connection needs one, to send straight from its outbox.
class SocketStream {
 public:
  static constexpr size_t kMaxPieces = 8;

  explicit SocketStream(asio::io_context& io) : socket_(io.get_executor()) {}
  explicit SocketStream(Socket socket) : socket_(std::move(socket)) {}

  Socket& socket() { return socket_; }
  // Null if it is plain.
  const TlsSession* tls() const { return tls_.get(); }

  // These throw std::runtime_error, also at the end of the input and after `close`.
  asio::awaitable<void> start_tls(std::unique_ptr<TlsSession> session);
  asio::awaitable<size_t> read_some(std::span<char> space);
  asio::awaitable<void> write(std::string_view bytes);

  // Calls `done` with an error or a count. Until then `done` must keep this stream alive.
  template <typename Done>
  void async_read_some(std::span<char> space, Done done) {
    if (tls_) [[unlikely]] {
      await_records(space, std::move(done));
    } else {
      socket_.async_read_some(asio::buffer(space.data(), space.size()), std::move(done));
    }
  }
  // Sends what the socket takes at once. The next call must begin with the bytes that it did not.
  size_t write_some(std::span<const std::string_view> pieces, std::error_code& error);

  // Writes fail from now on, and reads end once they have had what has arrived.
  void hang_up();
  // Makes what is under way fail, a `Connector`'s work included.
  void close();
  bool was_closed() const { return was_closed_; }

 private:
  template <typename Done>
  void await_records(std::span<char> space, Done done) {
    auto decrypt = [this, space, done = std::move(done)](std::error_code error = {}) mutable {
      const size_t count = error ? 0 : read_records(space, error);
      if (error == asio::error::would_block) {
        await_records(space, std::move(done));
      } else {
        done(error, count);
      }
    };
    if (tls_->has_input()) {
      asio::post(socket_.get_executor(), std::move(decrypt));
    } else {
      socket_.async_wait(awaited_by_read_, std::move(decrypt));
    }
  }
  size_t read_records(std::span<char> space, std::error_code& error);
  size_t write_records(std::span<const std::string_view> pieces, std::error_code& error);
  asio::awaitable<void> await_socket();

  Socket socket_;
  std::unique_ptr<TlsSession> tls_;
  Socket::wait_type awaited_by_read_ = Socket::wait_read;  // TLS may have to answer first
  bool was_closed_ = false;
};

}  // namespace venn
