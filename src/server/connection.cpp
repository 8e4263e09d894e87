#include "venn/server/connection.h"

#include <array>

#include <poll.h>

namespace venn {

Session& Connection::open(Clients& clients, Peer peer, Role role) {
  wake();
  session_ = clients.open(*this, std::move(peer), role);
  return *session_;
}

void Connection::wake() {
  if (!std::exchange(is_woken_, true)) owner_.wake(shared_from_this());
}

void Connection::release_input() {
  // Cancelling would end a wait for room too.
  if (is_reading_ && !awaits_room_) socket_.cancel();
}

void Connection::pump() {
  // Its script is further up the stack, and is using both of its buffers.
  if (session_ && session_->caller.is_busy) return;
  if (session_ && !session_->outbox.is_over()) send();
  if (!session_) return;
  if (session_->is_over()) {
    end();
  } else if (!is_reading_ && session_->wants_input()) {
    read();
  }
}

void Connection::read() {
  if (!session_) return;
  is_reading_ = true;
  const std::span<char> space = session_->input().space();
  socket_.async_read_some(asio::buffer(space.data(), space.size()),
                          [self = shared_from_this()](std::error_code error, size_t count) {
                            self->on_read(error, count);
                          });
}

void Connection::on_read(std::error_code error, size_t count) {
  is_reading_ = false;
  if (!session_) return;
  if (!error) {
    session_->input().commit(count);
    session_->on_input(count);
  } else if (error == asio::error::operation_aborted) {
    session_->trim_input();
  } else if (error == asio::error::eof && session_->caller.role != Role::kReplica) {
    session_->outbox.close_after_sending();
  } else {
    session_->outbox.close();
  }
  owner_.on_input(*this);
}

void Connection::send() {
  // One write is bounded, so that a large reply shares the loop too.
  constexpr size_t kMaxPieces = 8;
  if (!session_ || awaits_room_) return;
  std::array<std::string_view, kMaxPieces> storage;
  const auto pieces = session_->outbox.peek(storage);
  if (pieces.empty()) return;

  std::error_code error;
  size_t sent = 0;
  if (pieces.size() == 1) {
    sent = socket_.write_some(asio::buffer(pieces[0]), error);
  } else {
    std::array<asio::const_buffer, kMaxPieces> buffers;
    std::ranges::transform(pieces, buffers.begin(),
                           [](std::string_view piece) { return asio::buffer(piece); });
    sent = socket_.write_some(buffers, error);
  }
  if (error && error != asio::error::would_block) {
    session_->outbox.close();
    return;
  }
  session_->on_sent(sent);
  if (!session_->outbox.has_sendable()) return;
  awaits_room_ = true;
  socket_.async_wait(Socket::wait_write, [self = shared_from_this()](std::error_code) {
    self->awaits_room_ = false;
    self->wake();
  });
}

void Connection::check_for_hangup() {
  if (!session_ || !session_->is_blocked()) return;
  pollfd watched{socket_.native_handle(), POLLRDHUP, 0};
  if (poll(&watched, 1, 0) > 0) session_->outbox.close();
}

void Connection::end() {
  is_woken_ = true;  // for good
  std::error_code ignored;
  // A forked child may still hold the descriptor, and the peer should not wait for that.
  socket_.shutdown(Socket::shutdown_send, ignored);  // NOLINT(bugprone-unused-return-value)
  socket_.close(ignored);                            // NOLINT(bugprone-unused-return-value)
  session_.reset();
  owner_.forget(shared_from_this());
}

}  // namespace venn
