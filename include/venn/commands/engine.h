#pragma once

#include <map>
#include <string>

#include "venn/commands/channels.h"
#include "venn/commands/command_table.h"
#include "venn/commands/housekeeping.h"
#include "venn/commands/journal.h"
#include "venn/commands/observers.h"
#include "venn/commands/replication/foreign_effects.h"
#include "venn/commands/replication/replicas.h"
#include "venn/commands/replication/stream.h"
#include "venn/commands/replication/upstream.h"
#include "venn/commands/scheduler.h"
#include "venn/commands/slice_timer.h"
#include "venn/commands/stats.h"
#include "venn/db/keyspace.h"
#include "venn/storage/persistence.h"

namespace venn {

inline constexpr std::string_view kVersion = VENN_VERSION;
// The version whose replies Venn gives, for clients that gate features on it.
inline constexpr std::string_view kRedisVersion = "8.8.0";

// A whole server but for its sockets and timers: the parts that commands work on, wired together.
// Whoever runs it feeds sessions, calls `tick`, and calls `run_slice` while there is work.
class Engine {
 public:
  static constexpr int64_t kTickMilliseconds = 25;

  Engine(Config& settings, const Environment& environment, FileSystem& file_system,
         Background& background, Log& logger);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Reads the stored data. Throws StorageError.
  void load();
  void tick();
  bool has_work() const { return scheduler.has_turns() || housekeeping.has_work(); }
  void run_slice();
  // Makes the log hold all that has happened. Replies must wait for this if `needs_flush`.
  bool needs_flush() const { return !awaiting_log.empty() || persistence.needs_flush(); }
  void flush_log();
  // Saves if asked to, then sets `is_stopping`. If the data is not safe it warns, and unless forced
  // returns false and serves on.
  bool shut_down(bool save, bool is_forced = false);

  // Called by a session as it begins and ends.
  void admit(Session& session);
  void dismiss(Session& session);

  Clock& clock() const { return keyspace.shared().environment.clock; }
  MemoryMeter& memory() const { return keyspace.shared().environment.memory; }
  size_t memory_not_evictable() const {
    return persistence.status().buffered + replicas.buffered() + scheduler.working_memory();
  }
  Overdue overdue_for_clients() const {
    return config.replicaof ? Overdue::kHide : Overdue::kDelete;
  }
  // Forty hexadecimal digits.
  std::string random_id();

  Config& config;
  Log& log;
  FileSystem& files;
  Keyspace keyspace;
  Persistence persistence;
  CommandTable commands;
  SliceTimer timer;
  Scheduler scheduler;
  Housekeeping housekeeping{*this};
  Journal journal{*this};
  ReplicationStream stream{*this};
  Replicas replicas{*this};
  Upstream upstream{*this};
  ForeignEffects foreign_effects;
  Channels channels;
  Observers observers;
  ServerStats stats;

  std::map<uint64_t, Session*> sessions;  // by id
  uint64_t last_session_id = 0;
  std::vector<uint64_t> awaiting_log;  // the sessions that have unlogged replies
  const std::string run_id;
  const int64_t started_at;  // steady milliseconds
  bool is_stopping = false;

 private:
  int64_t next_second_ = 0;
  bool housekeeping_goes_first_ = false;
};

}  // namespace venn
