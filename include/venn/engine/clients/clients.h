#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>

#include "venn/engine/clients/channels.h"
#include "venn/engine/clients/session.h"
#include "venn/engine/clients/tracker.h"

namespace venn {

// Every session: admits them, finds them, and closes those that idle or take too much memory.
class Clients {
 public:
  struct Dismiss {
    Clients* clients;
    void operator()(Session* session) const { clients->dismiss(session); }
  };
  struct BufferPeaks {
    size_t input = 0;
    size_t output = 0;
  };
  using Handle = std::unique_ptr<Session, Dismiss>;

  Clients(const Session::Context& context, Keyspace& keyspace, Channels& channels, Tracker& tracker,
          Observers& observers)
      : context_(context),
        keyspace_(keyspace),
        channels_(channels),
        tracker_(tracker),
        observers_(observers) {}

  // A client that is refused gets a session all the same, which says why and closes.
  Handle open(ClientConnection& connection, Peer peer, Role role = Role::kClient);
  // Makes it the default user's, as a new client is.
  void sign_out(Caller& caller) const;

  // By id.
  const std::map<uint64_t, Session*>& all() const { return sessions_; }
  // Throws CommandError if the caller is not a connection's.
  Session& session_of(const Caller& caller) const;

  bool are_over_budget() const { return context_.budget.client_excess() > 0; }
  // Closes the largest until they are not.
  void shed();
  void each_second();
  // The largest buffers that any client has now, or had at a look in the last seconds.
  BufferPeaks recent_peaks() const;

  // These are set before the first client comes.
  std::shared_ptr<const User> default_user;
  std::function<void(Caller&)> sign_in_by_certificate;

 private:
  std::string_view refusal_for(const Caller& caller) const;
  void dismiss(Session* session);
  BufferPeaks present_peaks() const;

  Session::Context context_;
  Keyspace& keyspace_;
  Channels& channels_;
  Tracker& tracker_;
  Observers& observers_;
  std::map<uint64_t, Session*> sessions_;
  uint64_t last_id_ = 0;
  std::array<BufferPeaks, 8> peaks_{};  // by second, newest first
};

}  // namespace venn
