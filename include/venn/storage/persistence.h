#pragma once

#include <functional>
#include <memory>
#include <string>

#include "venn/storage/child_slot.h"
#include "venn/storage/log/append_log.h"
#include "venn/storage/persistence_status.h"
#include "venn/storage/rdb/writer.h"
#include "venn/storage/rescues.h"
#include "venn/storage/side_file.h"
#include "venn/storage/snapshots.h"
#include "venn/storage/storage_context.h"
#include "venn/storage/stream_position.h"

namespace venn {

// Keeps a keyspace on disk. Failures are thrown as StorageError unless noted.
class Persistence {
 public:
  Persistence(const Config& config, Keyspace& keyspace, FileSystem& files, Background& background,
              Log& log);
  Persistence(const Persistence&) = delete;
  Persistence& operator=(const Persistence&) = delete;
  // The child goes before the files that it is writing.
  ~Persistence() { child_.cancel(); }

  // At start: reads whatever is in the folder, and opens the log if it is on.
  void load(const Replay& replay, const LoadProgress& on_progress = {});
  bool is_loading() const { return is_loading_; }

  bool has_member_deadlines() const { return context_.keyspace.count_expiring_sets() != 0; }
  bool has_field_deadlines() const {
    return context_.keyspace.count_with_member_deadlines(ValueType::kHash) != 0;
  }
  // Whether the data lacks keys that its source had. That is kept on disk and sent to replicas,
  // and only a full sync that lacks nothing ends it.
  bool has_skipped_keys() const { return skipped_.any(); }
  // Never throws.
  void note_skipped_keys() {
    if (!skipped_.any()) record_skipped_keys();
  }
  SkippedKeys& skipped_keys() { return skipped_; }
  Lineage& lineage() { return lineage_; }

  // Whether `append` wants effects: the log is on, or is being turned on.
  bool is_logging() const { return append_log_.is_on(); }
  // Takes the effects of one command or transaction: RESP commands, to be run in `database`.
  // They are replayed whole or not at all. No I/O.
  void append(size_t database, std::string_view effects) { append_log_.append(database, effects); }
  bool needs_flush() const { return append_log_.needs_flush() || has_unsaved_slots(); }
  // Called before replies leave: one write, and under `always` one sync. False, not a throw, on
  // failure.
  bool flush();
  // To be asked until it is true: see AppendLog. Never throws.
  bool sync_towards(SyncGoal& goal) { return append_log_.sync_towards(goal); }
  // Redis's MISCONF error while writes must be refused, else empty. Asked before every write.
  const std::string& write_refusal() const {
    return snapshots_.refuses_writes() ? snapshots_.refusal() : append_log_.refusal();
  }

  void save() { snapshots_.save(); }
  // Whether a save, a rewrite or an export is running. Only one runs at a time.
  bool is_busy() const { return child_.is_taken() || append_log_.is_rewriting(); }
  void start_save();
  void schedule_save() { snapshots_.schedule(); }
  // False if it has to wait its turn. Otherwise it counts as running, though it forks only in the
  // next `tick`, when no transaction is half done. With the log off there is nothing to rewrite.
  bool request_rewrite();
  // Follows a change to `appendonly`.
  void apply_config();

  // Has a child write a snapshot for replicas, after its length if that is wanted. `done` is called
  // from `tick` when the child has ended, though some of its output may be unread. Must not be
  // busy.
  std::unique_ptr<ChildOutput> start_export(const rdb::WriteOptions& options, bool with_length,
                                            ChildSlot::Done done);
  // For an export that is not done.
  void cancel_export() { child_.cancel(); }
  // An already unlinked file in `dir`, to receive a primary's snapshot.
  std::unique_ptr<File> make_scratch_file();
  // Loads a primary's snapshot aside and, only if that succeeds whole, replaces the data with it
  // and restarts the log from it. Data that it does not include is saved aside first. Returns the
  // database that the stream continues in.
  size_t import_snapshot(File& snapshot, const StreamPosition& position,
                         const LoadProgress& on_progress = {});

  // Every few milliseconds: collects a finished child, follows save points and the rewrite
  // threshold, starts the second's sync, and retries after a fault. Never throws.
  // Only if `may_fork` does it begin a save or a rewrite.
  void tick(bool may_fork = true);
  // Stops background work, syncs the log, and saves if asked to. It notes the position in both.
  void shut_down(bool save, std::optional<StreamPosition> position = {});
  // After `load`: that position, if the data is just as it was then.
  const std::optional<StreamPosition>& resume_point() const { return lineage_.resume_point; }

  PersistenceStatus status() const;
  RescueStatus rescue_status() const { return rescues_.status(); }
  const ForkStats& forks() const { return child_.forks(); }

 private:
  void record_skipped_keys();
  void update_skip_marker();
  void load_slots(std::string_view saved);
  bool has_unsaved_slots() const {
    return context_.keyspace.slot_ledger().version() != saved_slots_ && !is_loading_;
  }
  void save_slots();

  SkippedKeys skipped_;
  Lineage lineage_;
  StorageContext context_;
  ChildSlot child_;
  AppendLog append_log_;
  Snapshots snapshots_;
  Rescues rescues_{context_};
  SideFile skip_marker_{context_, ".skipped-keys"};
  SideFile slots_file_{context_, ".slots"};
  uint64_t saved_slots_ = 0;  // the ledger's version
  bool is_loading_ = false;
};

}  // namespace venn
