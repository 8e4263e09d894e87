#pragma once

#include <memory>

#include "venn/engine/clients/clients.h"
#include "venn/server/socket_stream.h"

namespace venn {

// Carries one session's bytes. It keeps reading while replies wait, so a client that writes a
// whole pipeline before it reads cannot deadlock.
class Connection final : public ClientConnection, public std::enable_shared_from_this<Connection> {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // It is to call `on_woken` soon.
    virtual void wake(std::shared_ptr<Connection> connection) = 0;
    // Commands have run. It is to call `pump` or `wake`.
    virtual void on_input(Connection& connection) = 0;
    virtual void forget(const std::shared_ptr<Connection>& connection) = 0;
  };

  Connection(Owner& owner, SocketStream stream) : owner_(owner), stream_(std::move(stream)) {}

  Session& open(Clients& clients, Peer peer, Role role);
  // Does what the session now calls for: sends, reads or ends.
  void pump();
  // Ends a client that has left while it is blocked: nothing is reading its socket.
  void check_for_hangup();
  // Sends what the socket takes at once.
  void send();
  void end();

  void wake() override;
  void release_input() override;
  void hang_up() override { stream_.hang_up(); }
  void on_woken() {
    is_woken_ = false;
    pump();
  }

 private:
  void read();
  void on_read(std::error_code error, size_t count);

  Owner& owner_;
  SocketStream stream_;
  Clients::Handle session_;
  bool is_reading_ = false;
  bool awaits_room_ = false;
  bool is_woken_ = false;
};

}  // namespace venn
