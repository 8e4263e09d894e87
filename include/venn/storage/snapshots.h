#pragma once

#include <optional>
#include <string>

#include "venn/storage/child_slot.h"
#include "venn/storage/log/append_log.h"
#include "venn/storage/persistence_status.h"
#include "venn/storage/staged_file.h"
#include "venn/storage/stream_position.h"

namespace venn {

// Saves the snapshot file, on request and at the save points. Failures are thrown as StorageError.
class Snapshots {
 public:
  Snapshots(const StorageContext& context, ChildSlot& child, AppendLog& append_log);

  // The data as it is now needs no saving.
  void mark_saved() { saved_changes_ = context_.keyspace.shared().changes; }
  uint64_t unsaved_changes() const { return context_.keyspace.shared().changes - saved_changes_; }

  // The present file holds data that was not loaded, and must never be overwritten.
  void protect_file() { protected_path_ = context_.snapshot_path(); }
  bool is_file_protected() const;

  void save(const std::optional<StreamPosition>& resume_point = {});
  // The child slot must be free for these two. The second does not throw.
  void start();
  void start_if_due();
  void schedule() { is_scheduled_ = true; }
  void cancel();

  bool refuses_writes() const {
    return !refusal_.empty() && context_.config.stop_writes_on_bgsave_error &&
           !context_.config.save.empty();
  }
  const std::string& refusal() const { return refusal_; }
  void report(PersistenceStatus& status) const;

 private:
  // What was true at the instant that a snapshot holds.
  struct Instant {
    uint64_t changes;
    int64_t steady_milliseconds;
    bool supersedes_log;
  };

  Instant instant() const;
  bool is_due() const;
  int64_t seconds_since_start() const;
  void check_unprotected();
  void write(StagedFile& staged, const std::optional<StreamPosition>& resume_point) const;
  void on_child_ended(const Instant& instant, const Background::Failure& failure);
  void note_success(const Instant& instant);
  void note_failure(std::string_view cause);
  std::string describe_failure(std::string_view cause) const;

  StorageContext context_;
  ChildSlot& child_;
  AppendLog& append_log_;
  std::optional<StagedFile> in_progress_;
  std::string protected_path_;
  bool is_scheduled_ = false;
  std::string refusal_;  // empty unless the last save failed
  uint64_t saved_changes_ = 0;
  uint64_t saves_ = 0;
  int64_t last_unix_seconds_;
  int64_t last_steady_milliseconds_;
  int64_t began_at_ = 0;  // steady milliseconds
  int64_t last_duration_seconds_ = -1;
  uint64_t last_copied_bytes_ = 0;
  int64_t next_attempt_ = 0;
};

}  // namespace venn
