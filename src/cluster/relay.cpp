#include "venn/cluster/relay.h"

#include <array>

#include <fmt/format.h>

namespace venn::cluster {

bool Relay::spread(std::string_view channel, std::string_view message) {
  // Sentinels greet each other on every node that they watch, so all would hear it many times.
  if (membership_.shards().empty() || channel == "__sentinel__:hello") return false;
  const auto request = std::to_array<std::string_view>({"CLUSTER", "RELAY", channel, message});
  bool comes_back = false;
  for (const Shard& shard : membership_.shards()) {
    if (shard.primary.is_me) continue;
    const bool is_followed = &shard == membership_.own_shard() && membership_.follows();
    if (is_followed && !upstream_.is_up()) continue;
    send(shard.primary.address, request);
    comes_back |= is_followed;
  }
  return comes_back;
}

bool Relay::spread_in_shard(std::string_view channel, std::string_view message) {
  if (!membership_.follows() || !upstream_.is_up()) return false;
  send(membership_.own_shard()->primary.address,
       std::to_array<std::string_view>({"CLUSTER", "RELAY", channel, message, "SHARD"}));
  return true;
}

void Relay::send(const Address& address, Texts request) {
  const Config& config = context_.config;
  const std::string name = to_string(address);
  Recipient& recipient = recipients_[name];
  auto& conversation = recipient.conversation;
  // The other end may have closed it a moment ago. One that never opened waits for the tick.
  if (conversation && !conversation->failure().empty() &&
      conversation->connection().status().has_connected)
    read_answers(name, recipient);
  if (!conversation) {
    conversation.emplace(context_.dialer.dial(address, Dialer::Mode::kPolled), context_.clock);
    conversation->log_in(config.masteruser, config.masterauth);
  }
  const int64_t limit = config.pubsub_output.hard;
  if (limit != 0 && std::cmp_greater(conversation->connection().status().unsent, limit))
    conversation->fail("it is behind by more than the pubsub class of client-output-buffer-limit");
  if (conversation->failure().empty()) conversation->ask(request);
}

void Relay::tick() {
  for (auto& [address, recipient] : recipients_) read_answers(address, recipient);
  if (recipients_.empty()) return;
  std::set<std::string> primaries;
  for (const Shard& shard : membership_.shards())
    primaries.insert(to_string(shard.primary.address));
  std::erase_if(recipients_, [&](const auto& entry) { return !primaries.contains(entry.first); });
}

void Relay::read_answers(const std::string& address, Recipient& recipient) {
  constexpr int64_t kPatienceMilliseconds = 15'000;
  if (!recipient.conversation) return;
  Conversation& conversation = *recipient.conversation;
  const bool was_in_use = conversation.unanswered() != 0;
  std::string trouble;
  while (const std::optional<Answer> answer = conversation.next_answer()) {
    if (answer->type == Answer::Type::kError) {
      trouble = "it answered " + quote(answer->text);
    } else {
      recipient.complaint.clear();
    }
  }
  conversation.fail_if_silent_for(kPatienceMilliseconds);
  if (trouble.empty()) trouble = conversation.failure();
  if (trouble.empty()) return;
  if (was_in_use && std::exchange(recipient.complaint, trouble) != trouble)
    context_.log.warning(fmt::format("Cannot pass messages on to {}: {}", address, trouble));
  // The next message makes a new attempt, with whatever password is set by then.
  recipient.conversation.reset();
}

}  // namespace venn::cluster
