#pragma once

#include <optional>

#include "support/test_server.h"

namespace venn::test {

// A replication link between two servers in this process. Bytes move only when a test says so.
class InProcessLink {
 public:
  // The replica must want a link, as it does after REPLICAOF.
  InProcessLink(TestServer& primary, TestServer& replica)
      : primary_(primary),
        replica_(replica),
        at_primary_(primary),
        handshake_(replica.config, replica.engine.replication.history,
                   replica.engine.replication.upstream, replica.engine.persistence) {}

  // Carries what each end has to send. False if there was nothing.
  bool carry() {
    if (at_replica_ && !at_replica_->session.wants_input()) return false;
    const std::string up = at_replica_ ? at_replica_->receive_bytes() : handshake_.take_output();
    if (!up.empty()) at_primary_.send_bytes(up);
    const std::string down = at_primary_.receive_bytes();
    if (!down.empty()) deliver(down);
    return !up.empty() || !down.empty();
  }

  // Runs both servers until neither has anything more to do or to say.
  void settle() {
    // A snapshot takes one tick to begin and another to be collected.
    for (int quiet_rounds = 0; quiet_rounds < 3; quiet_rounds = carry() ? 0 : quiet_rounds + 1) {
      primary_.pass_milliseconds(0);
      replica_.pass_milliseconds(0);
    }
  }

  bool is_open() const {
    return at_primary_.session.outbox.is_open() &&
           (!at_replica_ || at_replica_->session.outbox.is_open());
  }

 private:
  void deliver(const std::string& bytes) {
    if (at_replica_) {
      at_replica_->send_bytes(bytes);
      return;
    }
    handshake_.receive(bytes);
    if (handshake_.stage() == Handshake::Stage::kHasSnapshot)
      replica_.engine.load_snapshot(handshake_);
    if (handshake_.stage() == Handshake::Stage::kDone)
      at_replica_.emplace(replica_, Role::kPrimary).send_bytes(handshake_.surplus());
  }

  TestServer& primary_;
  TestServer& replica_;
  Client at_primary_;
  Handshake handshake_;
  std::optional<Client> at_replica_;
};

}  // namespace venn::test
