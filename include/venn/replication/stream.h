#pragma once

#include <initializer_list>

#include "venn/replication/history.h"
#include "venn/replication/replicas.h"
#include "venn/replication/server_role.h"

namespace venn {

// What this server sends on: each byte goes into the history and to every replica.
class ReplicationStream {
 public:
  ReplicationStream(const Config& config, const ServerRole& role, History& history,
                    Replicas& replicas)
      : config_(config), role_(role), history_(history), replicas_(replicas) {}

  // A replica passes on its primary's bytes as they came, and adds none of its own.
  bool takes_own_effects() const { return history_.is_active() && !role_.is_replica(); }
  bool has_foreign_follower() const { return replicas_.has_foreign_follower(); }
  int64_t offset() const { return history_.offset(); }

  void add_effects(size_t database, std::string_view effects, bool as_transaction);
  void add_bytes(std::string_view bytes);
  // Like `add_bytes`, for a primary's writes. A replica that would pass over them gets a snapshot.
  void pass_on(std::string_view bytes, const Reach& reach);
  // The same for whatever is added next.
  void restrict_next(const Reach& reach);
  void ask_for_acknowledgements();
  void ping_if_due(int64_t steady_milliseconds);

 private:
  void add_command(std::initializer_list<std::string_view> words);

  const Config& config_;
  const ServerRole& role_;
  History& history_;
  Replicas& replicas_;
  int64_t pinged_at_ = 0;
};

}  // namespace venn
