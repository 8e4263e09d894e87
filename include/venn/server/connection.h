#pragma once

#include <memory>
#include <optional>

#include "venn/server/sockets.h"

namespace venn {

class Loop;

// Carries one session's bytes. It keeps reading while replies wait, so a client that writes a
// whole pipeline before it reads cannot deadlock.
class Connection final : public Transport, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket) : loop_(loop), socket_(std::move(socket)) {}

  Session& open(Peer peer, Role role);
  // Does what the session now calls for: sends, reads or ends.
  void pump();
  // Ends a client that has left while it waits for replicas: nothing is reading its socket.
  void check_for_hangup();
  // Sends what the socket takes at once.
  void send();
  void end();

  void wake() override;
  void on_woken() {
    is_woken_ = false;
    pump();
  }

 private:
  void read();
  void on_read(std::error_code error, size_t count);

  Loop& loop_;
  Socket socket_;
  std::optional<Session> session_;
  bool is_reading_ = false;
  bool awaits_room_ = false;
  bool is_woken_ = false;
};

}  // namespace venn
