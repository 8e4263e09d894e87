#pragma once

#include <initializer_list>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "venn/core/text.h"
#include "venn/outgoing/dialer.h"
#include "venn/platform/environment.h"
#include "venn/resp/answer.h"

namespace venn {

// Requests to another server, and its answers in the same order.
class Conversation {
 public:
  Conversation(std::unique_ptr<OutgoingConnection> connection, Clock& clock)
      : connection_(std::move(connection)),
        clock_(&clock),
        active_at_(clock.steady_milliseconds()) {}

  // Must come first. With no password it does nothing. A refusal is the conversation's failure.
  void log_in(std::string_view user, std::string_view password);
  void ask(Texts request);
  void ask(std::initializer_list<std::string_view> request) {
    ask(Texts(request.begin(), request.size()));
  }
  // For a request that is sent on the connection in pieces.
  void expect_answer();
  OutgoingConnection& connection() { return *connection_; }

  // Those that came before a failure are still given.
  std::optional<Answer> next_answer();
  size_t unanswered() const { return unanswered_; }
  // Empty while there is none.
  const std::string& failure() const { return connection_->status().failure; }
  bool has_refused_login() const { return has_refused_login_; }
  void fail(std::string cause);
  // Fails it if it has owed an answer for that long, with nothing sent or received.
  void fail_if_silent_for(int64_t milliseconds);

 private:
  std::unique_ptr<OutgoingConnection> connection_;
  Clock* clock_;
  size_t parsed_ = 0;  // of the bytes received
  size_t unanswered_ = 0;
  bool is_logging_in_ = false;
  bool has_refused_login_ = false;
  uint64_t steps_seen_ = 0;
  int64_t active_at_;  // steady milliseconds
};

// Keeps conversations for a few seconds after their use. A reshard sends thousands of MIGRATEs a
// second, and a connection for each would use up the ports.
class IdleConversations {
 public:
  explicit IdleConversations(Clock& clock) : clock_(clock) {}

  // `purpose` tells apart those that must not stand in for each other.
  std::optional<Conversation> take(const std::string& purpose);
  void keep(std::string purpose, Conversation conversation);
  void tick();

 private:
  struct Idle {
    std::string purpose;
    Conversation conversation;
    int64_t since;  // steady milliseconds
  };

  Clock& clock_;
  std::list<Idle> idle_;
};

}  // namespace venn
