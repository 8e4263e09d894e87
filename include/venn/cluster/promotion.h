#pragma once

#include <functional>
#include <optional>

#include "venn/cluster/membership.h"

namespace venn::cluster {

// How a shard's replica comes to lead without losing a write: its primary, if that answers, runs a
// Failover to it. Where there are Sentinels, one of them must have asked for that.
class Promotion {
 public:
  Promotion(const LinkContext& context, const Membership& membership, const Sentinels& sentinels,
            const Peers& peers, Replication& replication)
      : context_(context),
        membership_(membership),
        sentinels_(sentinels),
        peers_(peers),
        replication_(replication) {}

  // For CLUSTER FAILOVER. Throws CommandError if it cannot begin.
  void begin(bool is_forced);
  // For REPLICAOF NO ONE, to be asked until it is true: the primary has handed over, or is out of
  // reach. Throws CommandError if it answers, but this replica has not caught up in time.
  bool await_handover(bool is_sentinels_order);
  void tick();

  // Whether a change of roles that this node made by itself would outlive a restart. If not, the
  // shard would come back with two primaries or none. The second also tries the file.
  bool can_store_role() const;
  bool prove_role_is_stored() const;

  // Does what CONFIG REWRITE does, and returns whether it could.
  std::function<bool()> rewrite_config_file = [] { return false; };

 private:
  // Times are in steady milliseconds.
  struct Wait {
    int64_t began_at;
    int64_t last_asked_at;
    bool has_asked_primary = false;
  };
  struct Candidacy {
    int64_t give_up_at;
    bool is_forced;
    int64_t next_request_at = 0;
    std::optional<Conversation> request = {};
    bool is_accepted = false;
    std::string obstacle = "no Sentinel has seen that this replica is the best one";
  };

  int64_t now() const { return context_.clock.steady_milliseconds(); }
  bool needs_stored_role() const { return !membership_.is_alone() && !membership_.has_sentinels(); }
  bool is_primary_down() const;
  bool is_sentinels_choice() const;
  void ask_sentinel(Candidacy& candidacy) const;

  LinkContext context_;
  const Membership& membership_;
  const Sentinels& sentinels_;
  const Peers& peers_;
  Replication& replication_;
  std::optional<Wait> wait_;
  std::optional<Candidacy> candidacy_;
};

}  // namespace venn::cluster
