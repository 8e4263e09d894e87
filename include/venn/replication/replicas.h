#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "venn/config/log.h"
#include "venn/platform/environment.h"
#include "venn/replication/history.h"
#include "venn/replication/peer_connection.h"
#include "venn/storage/persistence.h"

namespace venn {

// What a replica announces if it reads this version's snapshots and effects. Any other Venn is
// served as a Valkey would be.
inline constexpr std::string_view kVennCapability = "venn-3";

struct Replica {
  enum class State : uint8_t {
    kIntroducing,  // has sent REPLCONF, and is still a client
    kQueued,       // for a snapshot to begin
    kSnapshotting,
    kReceiving,
    kLoading,  // has an EOF-marked snapshot, and must confirm that before the stream follows
    kOnline,
  };

  // A link holds no more than one write takes.
  static constexpr size_t kWindow = size_t{512} * 1024;

  bool is_attached() const { return state != State::kIntroducing && link->is_open(); }
  bool awaits_snapshot() const {
    return (state == State::kSnapshotting || state == State::kReceiving) && link->is_open();
  }
  bool has_place_in_stream() const {
    return state >= State::kSnapshotting && wants_stream && link->is_open();
  }

  PeerConnection* link = nullptr;
  State state = State::kIntroducing;
  std::string host;
  int64_t port = 0;
  ServerKind kind = ServerKind::kRedis7;  // the others say what they are
  bool is_server = false;                 // and no tool that only fetches a snapshot
  bool relays_to_foreign = false;         // a Venn that Redis or Valkey follows, however indirectly
  bool takes_eof_mark = false;
  bool wants_stream = true;
  bool speaks_psync = true;
  int64_t fed = 0;  // the offset up to which its link has been given the stream, or a snapshot
  int64_t acknowledged = 0;
  int64_t heard_at = 0;  // steady milliseconds
};

struct SyncStats {
  uint64_t full = 0;
  uint64_t partial = 0;
  uint64_t refused_partial = 0;
};

// The servers that follow this one, each on its way from a snapshot to the live stream.
class Replicas {
 public:
  Replicas(const Config& config, const Environment& environment, History& history,
           Persistence& persistence, Log& log)
      : config_(config),
        environment_(environment),
        history_(history),
        persistence_(persistence),
        log_(log) {}

  // The record of a link that is or may become a replica's.
  Replica& of(PeerConnection& link);
  // Those past their introduction, oldest first.
  std::vector<const Replica*> attached() const;
  int64_t count_good() const;
  int64_t count_acknowledging(int64_t offset) const;
  // Those that follow the stream, and have yet to confirm this much of it.
  int64_t count_behind(int64_t offset) const;
  size_t buffered() const;
  // Whether the stream reaches a server that knows only Redis's commands.
  bool has_foreign_follower() const;

  // Answers PSYNC from the backlog if that holds all from `next_offset` on, or else in full.
  // These two throw the error reply, as a std::runtime_error, to refuse a full sync.
  void sync_from(PeerConnection& link, std::string_view id, int64_t next_offset);
  void sync_in_full(PeerConnection& link);
  void acknowledge(PeerConnection& link, int64_t offset);
  // Gives each link what it has room for, and lets go of the backlog that none needs.
  void feed();
  void on_sent(PeerConnection& link);
  void remove(PeerConnection& link);
  void close_all();
  // Closes those that follow the stream, and would not apply what has that reach.
  void close_beyond(const Reach& reach);

  // Forks, so it must not be called in the middle of a transaction.
  void start_due_snapshot();
  // Passes on what the child has written of it, as fast as the slowest takes it.
  void relay_snapshot();
  void each_second();

  SyncStats stats;

 private:
  // The snapshot that is on its way to those in kSnapshotting and kReceiving.
  struct Export {
    std::unique_ptr<ChildOutput> output;
    std::string eof_mark;  // empty if its length comes first
    std::optional<Background::Failure> outcome = {};
  };

  int64_t now() const { return environment_.clock.steady_milliseconds(); }
  // Empty if it may have one.
  std::string_view why_no_full_sync(const Replica& replica) const;
  void check_full_sync(const Replica& replica);
  bool gets_eof_mark(const Replica& replica) const {
    return replica.takes_eof_mark && config_.repl_diskless_sync;
  }
  void end_export(const Background::Failure& failure);
  void go_online(Replica& replica);
  void feed(Replica& replica);

  const Config& config_;
  Environment environment_;
  History& history_;
  Persistence& persistence_;
  Log& log_;
  std::list<Replica> replicas_;
  std::optional<Export> export_;
  std::optional<int64_t> warned_of_refusal_at_;
};

}  // namespace venn
