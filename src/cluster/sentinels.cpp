#include "venn/cluster/sentinels.h"

#include <algorithm>

#include <fmt/format.h>

namespace venn::cluster {
namespace {

constexpr size_t kQuestionsPerShard = 3;

// In the middle of a failover the lists are still the old ones, but `leader` is the promoted node.
std::optional<Shard> read_shard(const std::string& name, const Answer& primary,
                                const Answer& leader, const Answer& replicas) {
  if (leader.elements.size() != 2 || replicas.type != Answer::Type::kArray) return {};
  Shard shard{name, read_node(primary)};
  shard.epoch = parse_integer(primary.field("config-epoch")).value_or(0);
  const Address leading{leader.elements[0].text,
                        parse_integer(leader.elements[1].text).value_or(0)};
  for (const Answer& entry : replicas.elements) {
    Node& replica = shard.replicas.emplace_back(read_node(entry));
    if (replica.address == leading) std::swap(replica, shard.primary);
  }
  if (shard.primary.health == Node::Health::kLoading) shard.primary.health = Node::Health::kOnline;
  if (!is_usable(shard.primary) || !std::ranges::all_of(shard.replicas, is_usable)) return {};
  sort_by_address(shard.replicas);
  return shard;
}

}  // namespace

bool SentinelLink::tick(std::string_view own_shard) {
  if (asked_.empty() && context_.clock.steady_milliseconds() >= next_round_at_)
    begin_round(own_shard);
  if (!conversation_) return false;
  const bool has_news = read_answers(*conversation_);
  conversation_->fail_if_silent_for(kAnswerMilliseconds);
  if (conversation_->failure().empty()) return has_news;
  give_up(conversation_->failure());
  return true;
}

Conversation SentinelLink::call() const {
  Conversation conversation(context_.dialer.dial(address_, Dialer::Mode::kPolled), context_.clock);
  conversation.log_in(context_.config.cluster_sentinel_user, context_.config.cluster_sentinel_pass);
  return conversation;
}

void SentinelLink::begin_round(std::string_view own_shard) {
  const Config& config = context_.config;
  if (!conversation_) conversation_ = call();
  for (size_t index = 0; const ShardLine& shard : config.cluster_shards) {
    if (!is_due(shard.name, index++) && shard.name != own_shard) continue;
    // The epoch comes first, so that the address is never older than it.
    for (const std::string_view question : {"MASTER", "GET-MASTER-ADDR-BY-NAME", "REPLICAS"})
      conversation_->ask({"SENTINEL", question, shard.name});
    asked_.push_back(shard.name);
  }
  ++round_;
  next_round_at_ = context_.clock.steady_milliseconds() + kRoundMilliseconds;
}

bool SentinelLink::is_due(const std::string& name, size_t index) const {
  const Shard* last = report_on(name);
  const bool may_change_soon = last == nullptr || last->primary.health == Node::Health::kFailed;
  return may_change_soon || !is_reachable() ||
         has_turn(index, context_.config.cluster_shards.size(), round_);
}

bool SentinelLink::read_answers(Conversation& conversation) {
  while (std::optional<Answer> answer = conversation.next_answer()) {
    answers_.push_back(std::move(*answer));
    if (answers_.size() < kQuestionsPerShard) continue;
    take_report(conversation, asked_.front());
    answers_.clear();
    asked_.pop_front();
    if (!asked_.empty() || !conversation.failure().empty()) continue;
    if (!is_reachable()) context_.log.notice("Heard from the Sentinel at " + to_string(address_));
    has_answered_ = true;
    complaint_.clear();
    return true;
  }
  return false;
}

void SentinelLink::take_report(Conversation& conversation, const std::string& name) {
  const auto error = std::ranges::find(answers_, Answer::Type::kError, &Answer::type);
  if (error == answers_.end()) {
    std::optional<Shard> shard = read_shard(name, answers_[0], answers_[1], answers_[2]);
    if (shard) reports_[name] = std::move(*shard);
    if (!shard) conversation.fail("its answers are not a Sentinel's");
    unmonitored_.erase(name);
  } else if (!error->text.starts_with("ERR No such master")) {
    conversation.fail("it answered " + quote(error->text));
  } else if (unmonitored_.insert(name).second) {
    // Its last report stands: the configured address may be that of a primary long replaced.
    context_.log.warning(
        fmt::format("The Sentinel at {} monitors no primary named {}", to_string(address_), name));
  }
}

void SentinelLink::give_up(const std::string& cause) {
  if (std::exchange(complaint_, cause) != cause) {
    context_.log.warning(
        fmt::format("Cannot ask the Sentinel at {}: {}", to_string(address_), cause));
  }
  conversation_.reset();
  asked_.clear();
  answers_.clear();
}

const Shard* SentinelLink::report_on(const std::string& name) const {
  const auto found = reports_.find(name);
  return found == reports_.end() ? nullptr : &found->second;
}

bool Sentinels::tick(std::string_view own_shard) {
  const std::vector<Address>& addresses = context_.config.cluster_sentinels;
  while (links_.size() < addresses.size()) links_.emplace_back(context_, addresses[links_.size()]);
  bool has_news = false;
  for (SentinelLink& link : links_) has_news |= link.tick(own_shard);
  have_been_heard_ |= std::ranges::all_of(links_, &SentinelLink::has_been_tried) &&
                      std::ranges::any_of(links_, &SentinelLink::has_answered);
  return has_news;
}

const Shard* Sentinels::report_on(const std::string& name) const {
  const SentinelLink* source = source_on(name);
  return source != nullptr ? source->report_on(name) : nullptr;
}

const SentinelLink* Sentinels::source_on(const std::string& name) const {
  const SentinelLink* best = nullptr;
  std::pair<int64_t, bool> best_rank;
  for (const SentinelLink& link : links_) {
    const Shard* report = link.report_on(name);
    if (report == nullptr) continue;
    const std::pair rank{report->epoch, link.is_reachable()};
    if (best != nullptr && rank <= best_rank) continue;
    best = &link;
    best_rank = rank;
  }
  return best;
}

}  // namespace venn::cluster
