#include "venn/server/loop.h"

#include <asio/post.hpp>

namespace venn {

// Pending handlers keep their connections alive, but no session may outlive the engine.
Loop::~Loop() {
  while (!connections_.empty()) std::shared_ptr(*connections_.begin())->end();
}

Session& Loop::adopt(SocketStream stream, Role role) {
  Peer peer = prepare_socket(stream.socket(), engine_.config);
  if (const TlsSession* tls = stream.tls())
    peer.certified_names = tls->peer_names(engine_.config.tls_auth_clients_user);
  const auto connection =
      std::make_shared<Connection>(static_cast<Connection::Owner&>(*this), std::move(stream));
  connections_.insert(connection);
  return connection->open(engine_.clients, std::move(peer), role);
}

void Loop::wake(std::shared_ptr<Connection> connection) {
  woken_.push_back(std::move(connection));
  if (std::exchange(is_round_posted_, true)) return;
  asio::post(io_, [this] {
    is_round_posted_ = false;
    run_round();
  });
}

// Replies to logged writes wait for the round that flushes the log once for everyone.
void Loop::on_input(Connection& connection) {
  engine_.needs_flush() ? connection.wake() : connection.pump();
  keep_working();
}

void Loop::run_round() {
  engine_.flush_before_replies();
  for (const auto& connection : std::exchange(woken_, {})) connection->on_woken();
  keep_working();
}

// Asio polls sockets before a posted handler but runs their handlers after it. Posting twice puts
// the next slice behind every client that became ready during this one.
void Loop::post_slice() {
  is_slice_posted_ = true;
  asio::post(io_, [this] {
    asio::post(io_, [this] {
      engine_.run_slice();
      is_slice_posted_ = false;
      run_round();
    });
  });
}

void Loop::serve_from_within() {
  // Eager clients must not keep the request from going on.
  constexpr int kMostHandlers = 256;
  for (int handled = 0; handled < kMostHandlers && io_.poll_one() != 0;) ++handled;
  // The request may be part of the posted slice, which is not posted again until it ends.
  if (engine_.has_work()) engine_.run_slice();
}

void Loop::check_for_hangups() {
  if (engine_.scheduler.waiting() == 0) return;
  for (const auto& connection : connections_) connection->check_for_hangup();
}

void Loop::send_last_replies() {
  for (const auto& connection : connections_) connection->send();
}

}  // namespace venn
