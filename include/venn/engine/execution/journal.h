#pragma once

#include <memory>
#include <string>

#include "venn/db/change_feed.h"
#include "venn/replication/stream.h"
#include "venn/storage/persistence.h"

namespace venn {

// What one command or transaction has done, as commands that do the same anywhere.
class Effects {
 public:
  bool empty() const { return count_ == 0 && announcements_.empty() && !for_replicas_; }

  size_t bytes() const { return bytes_.size(); }
  void add(size_t database, Texts effect);

 private:
  friend class Journal;

  void select(size_t database);
  void append(const Effects& later);
  // A unit ends in the database in which it began.
  std::string_view finish() {
    select(first_database_);
    return bytes_;
  }

  std::string bytes_;
  std::string announcements_;
  size_t count_ = 0;
  size_t first_database_ = 0;
  size_t database_ = 0;
  bool swaps_databases_ = false;
  Reach reach_;  // the servers that apply them all
  // Null unless what the replicas get differs from what the log gets.
  std::unique_ptr<Effects> for_replicas_;
};

// Collects effects, then hands them, as one unit, to the append-only log and to the replicas.
// What expires or is evicted is a unit by itself, whoever came across it: others may act on its
// absence while that one is paused.
class Journal final : ChangeFeed::Listener {
 public:
  struct Targets {
    bool log = true;
    bool replicas = true;
  };

  Journal(ChangeFeed& feed, Persistence& persistence, ReplicationStream& stream)
      : Listener(feed), persistence_(persistence), stream_(stream) {
    listen(kExpired | kMembersExpired | kEvicted | kAboutToFlush);
  }

  bool is_wanted() const { return persistence_.is_logging() || is_streaming(); }
  void record(size_t database, Texts effect) {
    if (is_wanted()) add_to_targets([&](Effects& target) { target.add(database, effect); });
  }
  // For effects that a job has put together in slices.
  void record(Effects effects);
  // A command of Venn's own goes to the log as itself. While Redis or Valkey follows, the replicas
  // should get its result instead. Without that, those two have to sync again.
  bool wants_results() const { return is_streaming() && stream_.has_foreign_follower(); }
  void record(size_t database, Texts effect, const Effects& result);
  // For what replicas should run too, but is not data.
  void announce(Texts command);

  // Where the effects that follow go.
  void send_to(Targets targets) {
    targets_ = targets;
    if (!targets.log || !targets.replicas) part_targets();
  }
  // For a server that stops in the middle of a unit: nothing more is handed over.
  void close() { is_closed_ = true; }

  // A paused transaction takes its unfinished unit with it.
  Effects set_aside() { return std::exchange(pending_, {}); }
  void take_up(Effects effects) { pending_ = std::move(effects); }

  void commit() {
    if (!pending_.empty()) hand_over(pending_);
    was_streaming_ = stream_.takes_own_effects();
    pending_.swaps_databases_ = false;
  }

 private:
  // A transaction that makes this server a replica still belongs, whole, to its own history.
  bool is_streaming() const { return was_streaming_ || stream_.takes_own_effects(); }
  template <typename Add>
  void add_to_targets(Add&& add) {
    if (targets_.log) add(pending_);
    if (pending_.for_replicas_ && targets_.replicas) add(*pending_.for_replicas_);
  }
  void part_targets();
  void on_change(const Change& change) override;
  void hand_over(Effects& effects);

  Persistence& persistence_;
  ReplicationStream& stream_;
  Effects pending_;
  Effects dropped_;
  Targets targets_;
  bool was_streaming_ = false;
  bool is_closed_ = false;
};

}  // namespace venn
