#pragma once

#include <functional>
#include <string>

#include "venn/config/config.h"
#include "venn/db/keyspace.h"
#include "venn/platform/background.h"
#include "venn/platform/file_system.h"
#include "venn/storage/foreign/skipped_keys.h"
#include "venn/storage/lineage.h"

namespace venn {

// Runs one logged command. Throws std::runtime_error if it cannot.
using Replay = std::function<void(Texts arguments)>;

// Called after every 256 KiB or so of a load's work. It may abandon the load, which leaves every
// file as it was, by throwing anything but a std::runtime_error.
using LoadProgress = std::function<void(uint64_t loaded_bytes, uint64_t total_bytes)>;

// How long a failed save or rewrite waits for its next attempt, which costs a fork.
inline constexpr int64_t kForkRetryMilliseconds = 5000;

// What the parts of Persistence work with.
struct StorageContext {
  Clock& clock() const { return keyspace.shared().environment.clock; }
  std::string snapshot_path() const { return path_in(config.dir, config.dbfilename); }
  std::string log_path() const { return path_in(config.dir, config.appendfilename); }

  const Config& config;
  Keyspace& keyspace;
  SkippedKeys& skipped;
  Lineage& lineage;
  FileSystem& files;
  Background& background;
  Log& log;
};

}  // namespace venn
