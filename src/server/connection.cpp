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
  if (is_reading_ && !awaits_room_) stream_.socket().cancel();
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
  const std::span<char> space = session_->input_space();
  if (space.empty()) return;
  is_reading_ = true;
  stream_.async_read_some(space, [self = shared_from_this()](std::error_code error, size_t count) {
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
  } else if (error == asio::error::eof && session_->caller.reads_replies()) {
    session_->outbox.close_after_sending();
  } else {
    session_->outbox.abort();
  }
  owner_.on_input(*this);
}

void Connection::send() {
  if (!session_ || awaits_room_) return;
  // One write is bounded, so that a large reply shares the loop too.
  std::array<std::string_view, SocketStream::kMaxPieces> storage;
  const auto pieces = session_->outbox.peek(storage);
  if (pieces.empty()) return;

  std::error_code error;
  const size_t sent = stream_.write_some(pieces, error);
  if (error && error != asio::error::would_block) {
    session_->outbox.close();
    return;
  }
  session_->on_sent(sent);
  if (!session_->outbox.has_sendable()) return;
  awaits_room_ = true;
  stream_.socket().async_wait(Socket::wait_write, [self = shared_from_this()](std::error_code) {
    self->awaits_room_ = false;
    self->wake();
  });
}

void Connection::check_for_hangup() {
  if (!session_ || !session_->is_blocked()) return;
  pollfd watched{stream_.socket().native_handle(), POLLRDHUP, 0};
  if (poll(&watched, 1, 0) > 0) session_->outbox.close();
}

void Connection::end() {
  is_woken_ = true;  // for good
  stream_.close();
  session_.reset();
  owner_.forget(shared_from_this());
}

}  // namespace venn
