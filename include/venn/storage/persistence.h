#pragma once

// Sketch of the public interface.
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "venn/config/config.h"
#include "venn/db/keyspace.h"
#include "venn/storage/background.h"
#include "venn/storage/file_system.h"

namespace venn {

// Where in a primary's stream a snapshot was taken (RDB aux fields repl-id, repl-offset, repl-stream-db).
struct StreamPosition {
  std::string id;
  int64_t offset = 0;
  size_t database = 0;
};

// Figures for INFO.
struct PersistenceStatus {
  uint64_t changes_since_save = 0;
  int64_t last_save_time = 0;  // Unix seconds
  uint64_t saves = 0;
  bool saving = false;
  bool last_save_ok = true;
  int64_t last_save_seconds = -1;
  bool log_enabled = false;
  bool rewriting = false;
  bool rewrite_scheduled = false;
  bool last_rewrite_ok = true;
  uint64_t rewrites = 0;
  bool last_write_ok = true;
  uint64_t log_size = 0;
  uint64_t log_base_size = 0;
  size_t buffered = 0;  // memory that waits to reach a log
};

// Keeps a keyspace on disk. Failures are thrown as StorageError unless noted.
class Persistence {
 public:
  // Runs one logged command. Throws std::runtime_error if it cannot.
  using Replay = std::function<void(Texts arguments)>;

  Persistence(const Config& config, Keyspace& keyspace, FileSystem& files, Background& background, Log& log);

  // At start: reads whatever is in the folder, and opens the log if it is on.
  void load(const Replay& replay);

  // Whether `append` wants effects: the log is on, or is being turned on.
  bool is_logging() const;
  // Takes the effects of one command or transaction: RESP commands, to be run in `database`.
  // They are replayed whole or not at all. No I/O.
  void append(size_t database, std::string_view effects);
  bool needs_flush() const;
  // Called before replies leave: one write, and under `always` one sync. False, not a throw, on failure.
  bool flush();
  // Redis's MISCONF error while writes must be refused, else empty. Asked before every write.
  const std::string& write_refusal() const;

  void save();
  // Whether a save, a rewrite or an export is running. Only one runs at a time.
  bool is_busy() const;
  void start_save();
  void schedule_save();
  // True if it started, false if it has to wait its turn.
  bool request_rewrite();
  // Follows a change to `appendonly`.
  void apply_config();

  // Writes a snapshot for replicas in the background. `done` is called from `tick`, with an
  // already unlinked file, or null on failure. Must not be busy.
  void start_export(const StreamPosition& position, std::function<void(std::shared_ptr<File>)> done);
  // An already unlinked file in `dir`, to receive a primary's snapshot.
  std::unique_ptr<File> make_scratch_file();
  // Loads a primary's snapshot aside and, only if that succeeds whole, replaces the data with it
  // and restarts the log from it. Returns the database that the stream continues in.
  size_t import_snapshot(File& snapshot);

  // Every few milliseconds: collects a finished child, follows save points and the rewrite
  // threshold, starts the second's sync, and retries after a fault. Never throws.
  void tick();
  // Stops background work, syncs the log, and saves if asked to.
  void shut_down(bool save);

  PersistenceStatus status() const;
};

}  // namespace venn
