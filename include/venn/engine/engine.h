#pragma once

#include <string>

#include "venn/engine/clients/clients.h"
#include "venn/engine/clients/notifier.h"
#include "venn/engine/failover.h"
#include "venn/engine/housekeeping.h"
#include "venn/engine/loader.h"
#include "venn/engine/shutdown.h"
#include "venn/outgoing/dialer.h"

namespace venn {

// What the engine takes from the program around it, and tests replace.
struct Platform {
  Environment environment;
  FileSystem& files;
  Background& background;
  Log& log;
  Dialer& dialer;
};

// Builds the parts of a server, hands each the others that it uses, and drives them. No part knows
// it. Whoever runs it feeds sessions, calls `tick`, and calls `run_slice` while there is work.
class Engine {
 public:
  static constexpr int64_t kTickMilliseconds = 25;

  Engine(Config& settings, const Platform& platform, CommandTable& table, Instance& instance);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // These throw StorageError. If a shutdown is requested meanwhile, they give up and return false.
  bool load(const Loader::Poll& poll = [] {});
  bool load_snapshot(Handshake& handshake, const Loader::Poll& poll = [] {});

  void tick();
  bool has_work() const { return scheduler.has_turns() || housekeeping.has_work(); }
  void run_slice();
  // What must be done between running commands and sending their replies.
  bool needs_flush() const { return acknowledgements.needs_flush() || clients.are_over_budget(); }
  void flush_before_replies();

  Config& config;
  Log& log;
  FileSystem& files;
  CommandTable& commands;
  ServerStats stats;
  Availability availability;

  Keyspace keyspace;
  WatchedKeys watched_keys{keyspace.shared()};
  Persistence persistence;
  Replication replication{config, keyspace.shared().environment, persistence, log};
  Journal journal{keyspace.shared().feed, persistence, replication.stream};

  SliceTimer timer{keyspace.shared().environment.clock, config};
  Scheduler scheduler;
  LockTable& locks = keyspace.shared().locks;
  MemoryBudget budget{config, keyspace.shared().environment.memory, keyspace.shared().reclaimer,
                      replication.role};
  Evictor evictor{config, budget, keyspace, persistence, replication, timer};

  Gate gate{config, availability, budget, evictor, persistence, replication};
  Observers observers{stats};
  Translator translator{config, keyspace, persistence, log};
  EffectFilter effect_filter{translator, commands, replication.upstream};
  Invoker invoker;
  JobRunner jobs{invoker, gate, scheduler};
  Dispatcher dispatcher{gate, invoker, jobs, effect_filter, replication};

  Channels channels{keyspace.shared().environment.hasher};
  Notifier notifier{keyspace.shared().feed, observers, channels};
  Tracker tracker{keyspace.shared(), observers, config};
  Acknowledgements acknowledgements{persistence};
  Clients clients{{config, availability, commands, dispatcher, scheduler, timer, budget,
                   acknowledgements, replication, stats, log},
                  keyspace,
                  channels,
                  tracker,
                  observers};

  Housekeeping housekeeping{keyspace, evictor, replication.role, availability, timer};
  Loader loader{availability, budget, keyspace, persistence, commands, dispatcher, timer, log};
  Failover failover{availability, timer, locks, replication, log};
  Shutdown shutdown{config,      availability,     timer,       locks,
                    replication, acknowledgements, persistence, log};

 private:
  void start_due_forks();
  void each_second();
  void note_latest_fork();

  uint64_t forks_noted_ = 0;
  int64_t next_second_ = 0;
  int64_t last_still_at_ = 0;  // steady milliseconds
  bool housekeeping_goes_first_ = false;
};

}  // namespace venn
