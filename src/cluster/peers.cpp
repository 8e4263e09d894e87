#include "venn/cluster/peers.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace venn::cluster {
namespace {

// In Sentinel's words, so that one reader serves both.
void write_node(Reply& reply, const Node& node) {
  reply.array(8);
  reply.field("ip", node.address.host);
  reply.field("port", Decimal(node.address.port).text());
  reply.field("slave-repl-offset", Decimal(node.offset).text());
  reply.field("master-link-status", node.health == Node::Health::kOnline ? "ok" : "err");
}

}  // namespace

void ShardReport::write(Reply& reply) const {
  reply.array(5 + shard.replicas.size());
  reply.bulk(shard.name);
  reply.integer(shard.epoch);
  reply.integer(static_cast<int>(standing));
  reply.bulk(slots);
  write_node(reply, shard.primary);
  for (const Node& replica : shard.replicas) write_node(reply, replica);
}

std::optional<ShardReport> ShardReport::read(const Answer& answer) {
  const std::vector<Answer>& parts = answer.elements;
  if (parts.size() < 5) return {};
  ShardReport report{{parts[0].text, read_node(parts[4])}, Standing::kUnsure, parts[3].text};
  if (parts[2].text == "1") report.standing = Standing::kLeads;
  if (parts[2].text == "2") report.standing = Standing::kFollows;
  report.shard.epoch = parse_integer(parts[1].text).value_or(0);
  for (const Answer& entry : std::span(parts).subspan(5)) {
    if (const Node replica = read_node(entry); is_usable(replica))
      report.shard.replicas.push_back(replica);
  }
  return report;
}

void Peers::begin_round(const std::vector<Shard>& shards, const Shard* own,
                        const Question& question) {
  std::map<std::string, Peer> earlier = std::exchange(peers_, {});
  for (size_t index = 0; index < shards.size(); ++index) {
    const Shard& shard = shards[index];
    if (shard.primary.is_me || !is_usable(shard.primary)) continue;
    Peer& peer = peers_[shard.name];
    if (earlier[shard.name].address == shard.primary.address) peer = std::move(earlier[shard.name]);
    peer.address = shard.primary.address;
    const bool is_new_or_silent = !peer.conversation;
    if (&shard == own || is_new_or_silent || has_turn(index, shards.size(), round_))
      ask(peer, question);
  }
  ++round_;
  next_round_at_ = context_.clock.steady_milliseconds() + kRoundMilliseconds;
}

// REPLCONF, because that is what the user of a node is allowed.
void Peers::ask(Peer& peer, const Question& question) const {
  if (!peer.conversation) {
    peer.conversation.emplace(context_.dialer.dial(peer.address, Dialer::Mode::kPolled),
                              context_.clock);
    peer.conversation->log_in(context_.config.masteruser, context_.config.masterauth);
  } else if (peer.conversation->unanswered() != 0) {
    return;
  }
  peer.conversation->ask({"REPLCONF", "shard", question.slots_digest});
  peer.ledger_version = question.ledger_version;
}

std::vector<Peers::News> Peers::read_answers() {
  std::vector<News> news;
  for (auto& [shard, peer] : peers_) {
    std::optional<ShardReport> report = read_answer(shard, peer);
    if (!report) continue;
    peer.denies_leading = report->standing != ShardReport::Standing::kLeads;
    if (!peer.denies_leading) peer.replicas = report->shard.replicas;
    news.push_back({std::move(*report), peer.ledger_version});
  }
  return news;
}

std::optional<ShardReport> Peers::read_answer(const std::string& shard, Peer& peer) const {
  if (!peer.conversation) return {};
  Conversation& conversation = *peer.conversation;
  const bool was_asked = conversation.unanswered() != 0;
  const std::optional<Answer> answer = conversation.next_answer();
  std::optional<ShardReport> report = answer ? ShardReport::read(*answer) : std::nullopt;
  const bool has_spoken = answer || conversation.has_refused_login();
  if (has_spoken) peer.silent_since.reset();
  if (report) {
    peer.complaint.clear();
    return report->shard.name == shard ? report : std::nullopt;
  }
  if (answer) conversation.fail("it answered " + quote(answer->text.substr(0, 256)));
  conversation.fail_if_silent_for(kAnswerMilliseconds);
  const std::string trouble = conversation.failure();
  if (trouble.empty()) return {};
  peer.conversation.reset();
  if (!has_spoken && was_asked && !peer.silent_since)
    peer.silent_since = context_.clock.steady_milliseconds();
  if ((has_spoken || is_down(shard)) && std::exchange(peer.complaint, trouble) != trouble) {
    context_.log.warning(fmt::format("Cannot ask {} about the shard {}: {}",
                                     to_string(peer.address), shard, trouble));
  }
  return {};
}

const std::vector<Node>* Peers::replicas_of(const std::string& shard) const {
  const auto found = peers_.find(shard);
  if (found == peers_.end()) return nullptr;
  const auto& replicas = found->second.replicas;
  return replicas ? &*replicas : nullptr;
}

bool Peers::denies_leading(const std::string& shard) const {
  const auto found = peers_.find(shard);
  return found != peers_.end() && found->second.denies_leading;
}

// Not at the first refused connection: nodes start in any order.
bool Peers::is_down(const std::string& shard) const {
  constexpr int64_t kGraceMilliseconds = 2000;
  const auto found = peers_.find(shard);
  if (found == peers_.end()) return false;
  const std::optional<int64_t> since = found->second.silent_since;
  return since && context_.clock.steady_milliseconds() - *since >= kGraceMilliseconds;
}

}  // namespace venn::cluster
