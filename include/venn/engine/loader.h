#pragma once

#include <functional>

#include "venn/engine/execution/dispatcher.h"
#include "venn/replication/handshake.h"

namespace venn {

// Loads the stored data, or a primary's snapshot. Meanwhile probes are answered, other commands
// wait, and a request to shut down ends the load.
class Loader {
 public:
  // Does whatever the sockets and signals have ready.
  using Poll = std::function<void()>;

  Loader(Availability& availability, const MemoryBudget& budget, Keyspace& keyspace,
         Persistence& persistence, const CommandTable& commands, Dispatcher& dispatcher,
         SliceTimer& timer, Log& log)
      : availability_(availability),
        budget_(budget),
        keyspace_(keyspace),
        persistence_(persistence),
        commands_(commands),
        dispatcher_(dispatcher),
        timer_(timer),
        log_(log) {}

  // These throw StorageError, and return false if the load was abandoned.
  bool load_stored(const Poll& poll);
  bool load_snapshot(Handshake& handshake, const Poll& poll);

 private:
  bool run(const Poll& poll, const std::function<void(const LoadProgress&)>& load);

  Availability& availability_;
  const MemoryBudget& budget_;
  Keyspace& keyspace_;
  Persistence& persistence_;
  const CommandTable& commands_;
  Dispatcher& dispatcher_;
  SliceTimer& timer_;
  Log& log_;
};

}  // namespace venn
