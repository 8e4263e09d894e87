#include "venn/cluster/promotion.h"

#include <algorithm>

#include "venn/engine/execution/errors.h"

namespace venn::cluster {
namespace {

constexpr const char* kNeedsFile =
    "Without Sentinel, this node needs a config file that it may write, and no replicaof or "
    "cluster-shard among its flags";

}  // namespace

void Promotion::begin(bool is_forced) {
  // Sentinel reads a replica's priority every ten seconds.
  constexpr int64_t kCandidacyMilliseconds = 30'000;
  Upstream& upstream = replication_.upstream;
  if (!replication_.role.is_replica())
    throw CommandError("ERR You should send CLUSTER FAILOVER to a replica");
  if (!membership_.follows())
    throw CommandError("ERR I'm a replica but my master is unknown to me");
  if (is_forced && !membership_.has_sentinels()) {
    throw CommandError(
        "ERR Only Sentinel can replace a primary without its consent, and there is no "
        "cluster-sentinel line: see docs/scaling.md");
  }
  if (!is_forced && (!upstream.is_up() || is_primary_down()))
    throw CommandError("ERR Master is down or failed, please use CLUSTER FAILOVER FORCE");
  if (!is_forced && !upstream.primary_hands_over) {
    throw CommandError(
        "ERR The primary cannot hand over. It must be a Venn of this version in Cluster mode, "
        "with a cluster-sentinel line or with its role in a config file");
  }
  if (!prove_role_is_stored()) throw CommandError(std::string("ERR ") + kNeedsFile);
  if (!membership_.has_sentinels()) {
    upstream.ask_to_lead(context_.config.cluster_manual_failover_timeout);
    return;
  }
  upstream.is_candidate = true;
  candidacy_.emplace(Candidacy{now() + kCandidacyMilliseconds, is_forced});
}

bool Promotion::await_handover(bool is_sentinels_order) {
  constexpr int64_t kBriefMilliseconds = 1000;
  Upstream& upstream = replication_.upstream;
  // Any other order only detaches a copy: this node would not lead the shard by it.
  const bool would_lead =
      is_sentinels_order || (!membership_.has_sentinels() && !membership_.is_alone());
  if (!would_lead || !membership_.follows() || !upstream.primary_hands_over) return true;
  if (candidacy_ && candidacy_->is_forced) return true;

  // A request that waits asks again at each tick, so an older wait was another's.
  if (!wait_ || now() - wait_->last_asked_at > kBriefMilliseconds) {
    if (!prove_role_is_stored()) {
      context_.log.warning(std::string("This replica only detaches, and will not lead. ") +
                           kNeedsFile);
      return true;
    }
    wait_ = {now(), now()};
  }
  wait_->last_asked_at = now();
  const int64_t timeout = context_.config.cluster_manual_failover_timeout;
  const int64_t waited = now() - wait_->began_at;
  if (upstream.is_up() && waited < timeout && !std::exchange(wait_->has_asked_primary, true))
    upstream.ask_to_lead(timeout - waited);

  const bool answers = upstream.is_up() ? upstream.link()->heard_at() > wait_->began_at
                                        : upstream.state() == Upstream::State::kSyncing;
  // One that has been made a replica passes a stream on, and has nothing to hand over.
  if (is_primary_down() && (!answers || peers_.denies_leading(membership_.own_shard()->name)))
    return !wait_->has_asked_primary || waited >= std::min(timeout, kBriefMilliseconds);
  if (waited < timeout) return false;
  // Silence may be a long script. CLUSTER FAILOVER can be tried again, so it takes no such risk.
  if (!answers && !candidacy_) return true;
  wait_.reset();
  throw CommandError(
      "ERR The primary is still serving, and did not hand over within "
      "cluster-manual-failover-timeout: its log says why");
}

bool Promotion::can_store_role() const {
  const Config& config = context_.config;
  return !needs_stored_role() || (!config.file.empty() && !config.flagged.contains("replicaof") &&
                                  !config.flagged.contains("cluster-shard"));
}

bool Promotion::prove_role_is_stored() const {
  return !needs_stored_role() || (can_store_role() && rewrite_config_file());
}

bool Promotion::is_primary_down() const {
  return membership_.own_shard()->primary.health == Node::Health::kFailed;
}

void Promotion::tick() {
  Upstream& upstream = replication_.upstream;
  if (!upstream.is_candidate) candidacy_.reset();  // any change of role ends it
  if (!candidacy_) return;
  if (now() < candidacy_->give_up_at) {
    if (!candidacy_->is_accepted) ask_sentinel(*candidacy_);
    return;
  }
  context_.log.warning("CLUSTER FAILOVER has timed out: " + candidacy_->obstacle);
  upstream.is_candidate = false;
}

// Sentinel takes no target, but chooses the lowest priority above zero.
bool Promotion::is_sentinels_choice() const {
  const Shard* own = membership_.own_shard();
  if (own == nullptr || membership_.me().priority == 0) return false;
  return std::ranges::none_of(own->replicas, [&](const Node& rival) {
    return !rival.is_me && rival.health != Node::Health::kFailed && rival.priority != 0 &&
           rival.priority <= membership_.me().priority;
  });
}

void Promotion::ask_sentinel(Candidacy& candidacy) const {
  if (!candidacy.request) {
    if (now() < candidacy.next_request_at || !is_sentinels_choice()) return;
    const std::string& shard = membership_.own_shard()->name;
    candidacy.request = sentinels_.source_on(shard)->call();
    candidacy.request->ask({"SENTINEL", "FAILOVER", shard});
  }
  Conversation& request = *candidacy.request;
  const std::optional<Answer> answer = request.next_answer();
  request.fail_if_silent_for(kAnswerMilliseconds);
  if (!answer && request.failure().empty()) return;
  candidacy.is_accepted = answer && answer->type == Answer::Type::kStatus;
  candidacy.obstacle = answer ? "Sentinel answered " + quote(answer->text)
                              : "Sentinel could not be asked: " + request.failure();
  candidacy.request.reset();
  candidacy.next_request_at = now() + kRoundMilliseconds;
}

}  // namespace venn::cluster
