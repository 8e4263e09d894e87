#include "venn/server/socket_stream.h"

#include <array>

#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>

namespace venn {
namespace {

std::error_code as_error(TlsSession::State state) {
  if (state == TlsSession::State::kEnded) return asio::error::eof;
  if (state == TlsSession::State::kFailed) return asio::error::connection_aborted;
  return asio::error::would_block;
}

Socket::wait_type awaited_in(TlsSession::State state) {
  return state == TlsSession::State::kNeedsRoom ? Socket::wait_write : Socket::wait_read;
}

}  // namespace

asio::awaitable<void> SocketStream::start_tls(std::unique_ptr<TlsSession> session) {
  socket_.non_blocking(true);
  socket_.set_option(asio::ip::tcp::no_delay(true));
  tls_ = std::move(session);
  while (!tls_->shake_hands()) co_await await_socket();
}

asio::awaitable<size_t> SocketStream::read_some(std::span<char> space) {
  if (!tls_) {
    const auto buffer = asio::buffer(space.data(), space.size());
    co_return co_await socket_.async_read_some(buffer, asio::use_awaitable);
  }
  // A peer that is always ahead must not keep the loop from everyone else.
  co_await asio::post(socket_.get_executor(), asio::use_awaitable);
  if (was_closed_) throw std::system_error(asio::error::operation_aborted);
  while (true) {
    if (const size_t count = tls_->read(space); count > 0) co_return count;
    co_await await_socket();
  }
}

asio::awaitable<void> SocketStream::write(std::string_view bytes) {
  if (!tls_) {
    co_await asio::async_write(socket_, asio::buffer(bytes), asio::use_awaitable);
    co_return;
  }
  if (was_closed_) throw std::system_error(asio::error::operation_aborted);
  for (bytes.remove_prefix(tls_->write(bytes)); !bytes.empty();
       bytes.remove_prefix(tls_->write(bytes))) {
    co_await await_socket();
  }
}

// For what the last step of TLS lacked.
asio::awaitable<void> SocketStream::await_socket() {
  const TlsSession::State state = tls_->state();
  if (as_error(state) != asio::error::would_block)
    throw std::runtime_error("TLS: " + tls_->failure());
  co_await socket_.async_wait(awaited_in(state), asio::use_awaitable);
  // The wait may have ended just before the close, and the descriptor be another's by now.
  if (was_closed_) throw std::system_error(asio::error::operation_aborted);
}

size_t SocketStream::write_some(std::span<const std::string_view> pieces, std::error_code& error) {
  if (tls_) [[unlikely]]
    return write_records(pieces, error);
  if (pieces.size() == 1) return socket_.write_some(asio::buffer(pieces[0]), error);
  std::array<asio::const_buffer, kMaxPieces> buffers;
  std::ranges::transform(pieces.first(std::min(pieces.size(), kMaxPieces)), buffers.begin(),
                         [](std::string_view piece) { return asio::buffer(piece); });
  return socket_.write_some(buffers, error);
}

size_t SocketStream::read_records(std::span<char> space, std::error_code& error) {
  if (was_closed_) {
    error = asio::error::operation_aborted;
    return 0;
  }
  const size_t count = tls_->read(space);
  awaited_by_read_ = awaited_in(tls_->state());
  if (count == 0) error = as_error(tls_->state());
  return count;
}

size_t SocketStream::write_records(std::span<const std::string_view> pieces,
                                   std::error_code& error) {
  if (was_closed_) {
    error = asio::error::operation_aborted;
    return 0;
  }
  size_t total = 0;
  for (const std::string_view piece : pieces) {
    const size_t count = tls_->write(piece);
    total += count;
    if (count == piece.size()) continue;
    error = as_error(tls_->state());
    break;
  }
  return total;
}

void SocketStream::hang_up() {
  std::error_code ignored;
  socket_.shutdown(Socket::shutdown_both, ignored);  // NOLINT(bugprone-unused-return-value)
}

void SocketStream::close() {
  if (std::exchange(was_closed_, true)) return;
  if (tls_) tls_->say_goodbye();
  std::error_code ignored;
  // A forked child may still hold the descriptor, and the peer should not wait for that.
  socket_.shutdown(Socket::shutdown_send, ignored);  // NOLINT(bugprone-unused-return-value)
  socket_.close(ignored);                            // NOLINT(bugprone-unused-return-value)
}

}  // namespace venn
