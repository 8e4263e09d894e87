#include "venn/outgoing/conversation.h"

#include <algorithm>

#include "venn/resp/request_parser.h"

namespace venn {

void Conversation::log_in(std::string_view user, std::string_view password) {
  if (password.empty()) return;
  user.empty() ? ask({"AUTH", password}) : ask({"AUTH", user, password});
  is_logging_in_ = true;
}

void Conversation::ask(Texts request) {
  std::string bytes;
  encode_request(bytes, request);
  connection_->send(std::move(bytes));
  expect_answer();
}

void Conversation::expect_answer() {
  if (unanswered_++ == 0) active_at_ = clock_->steady_milliseconds();
}

std::optional<Answer> Conversation::next_answer() try {
  std::string& received = connection_->status().received;
  std::string_view unread = std::string_view(received).substr(parsed_);
  std::optional<Answer> answer = unanswered_ == 0 ? std::nullopt : take_answer(unread);
  parsed_ = received.size() - unread.size();
  if (parsed_ >= unread.size()) received.erase(0, std::exchange(parsed_, 0));
  if (!answer) return {};
  --unanswered_;
  if (!std::exchange(is_logging_in_, false)) return answer;
  if (answer->type != Answer::Type::kError) return next_answer();
  connection_->status().failure = "it answered AUTH with " + quote(answer->text);
  has_refused_login_ = true;
  unanswered_ = 0;
  return {};
} catch (const ProtocolError& error) {
  fail(error.what());
  return {};
}

void Conversation::fail(std::string cause) {
  if (failure().empty()) connection_->status().failure = std::move(cause);
}

void Conversation::fail_if_silent_for(int64_t milliseconds) {
  const int64_t now = clock_->steady_milliseconds();
  const uint64_t steps = connection_->status().steps;
  if (std::exchange(steps_seen_, steps) != steps) active_at_ = now;
  if (unanswered_ != 0 && now - active_at_ > milliseconds) fail("it did not answer in time");
}

std::optional<Conversation> IdleConversations::take(const std::string& purpose) {
  tick();
  const auto found = std::ranges::find(idle_, purpose, &Idle::purpose);
  if (found == idle_.end()) return {};
  Conversation taken = std::move(found->conversation);
  idle_.erase(found);
  return taken;
}

void IdleConversations::keep(std::string purpose, Conversation conversation) {
  constexpr size_t kMost = 16;
  idle_.push_back({std::move(purpose), std::move(conversation), clock_.steady_milliseconds()});
  if (idle_.size() > kMost) idle_.pop_front();
}

void IdleConversations::tick() {
  constexpr int64_t kKeptMilliseconds = 10'000;
  std::erase_if(idle_, [&](Idle& idle) {
    const OutgoingConnection::Status& status = idle.conversation.connection().status();
    const bool is_spoiled = !status.failure.empty() || !status.received.empty();
    return is_spoiled || clock_.steady_milliseconds() - idle.since > kKeptMilliseconds;
  });
}

}  // namespace venn
