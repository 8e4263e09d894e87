#pragma once

#include <memory>
#include <string>

#include "venn/resp/request_parser.h"
#include "venn/storage/child_slot.h"
#include "venn/storage/log/frame.h"
#include "venn/storage/log/log_file.h"
#include "venn/storage/log/rewrite.h"
#include "venn/storage/persistence_status.h"

namespace venn {

// How much of which file someone is waiting to see synced.
struct SyncGoal {
  uint64_t generation = 0;  // none yet
  uint64_t size = 0;
};

// The life of the append-only log: turning on and off, writes, faults and rewrites.
//
// Its file is "current" while it gets every effect. It goes "stale" when the log is turned off,
// when a primary replaces the data, or when a sync fails; then it is kept, locked, until a rewrite
// or a snapshot supersedes it, because until then it is still the newest data on disk.
class AppendLog {
 public:
  AppendLog(const StorageContext& context, ChildSlot& child) : context_(context), child_(child) {}

  // At start, either goes on with the log that was replayed, or writes a first one aside and then
  // installs it. That takes the place of `replaced`, if there is such a file.
  void resume(std::unique_ptr<File> file, LogExtent extent);
  void write_first(const std::function<void()>& on_progress);
  void discard_first() { rewrite_.reset(); }
  void install_first(std::unique_ptr<File> replaced = nullptr);

  bool is_on() const { return is_on_; }
  void turn_on();
  void turn_off();
  // The data has changed in a way that no effect describes.
  void restart();

  bool has_stale_file() const { return file_ && !is_current_; }
  void remove_stale_file();

  void append(size_t database, std::string_view effects) {
    frame_.add(database, effects);
    needs_flush_ = true;
  }
  void append_note(std::string_view note) {
    std::string bytes;
    encode_request(bytes, {"PING", note});
    append(0, bytes);
  }
  bool needs_flush() const { return needs_flush_; }
  bool flush();
  // Whether all that had been appended when `goal` was first passed is on disk. If not, it starts a
  // sync in the background, whatever the policy.
  bool sync_towards(SyncGoal& goal);
  const std::string& refusal() const { return refusal_; }

  void request_rewrite() { is_rewrite_requested_ = true; }
  // Includes a requested rewrite that nothing holds up.
  bool is_rewriting() const { return rewrite_ || (is_rewrite_requested_ && !child_.is_taken()); }
  // Forks, so it must not be called in the middle of a transaction.
  void start_due_rewrite();
  void tick();
  // Returns only once everything is on disk, and after that the note, if there is one.
  void shut_down(std::string_view last_note);

  void report(PersistenceStatus& status) const;

 private:
  void write_frame();
  void write_backlog();
  void sync_by_policy();
  template <typename Sync>
  void guard_sync(Sync&& sync);
  void refuse_writes(std::string_view cause);
  void accept_writes();

  bool has_moved() const;
  bool is_rewrite_due() const;
  void begin_rewrite();
  void advance_rewrite();
  void rewrite_now();
  void write_base_now(const std::function<void()>& on_progress);
  void install_now();
  [[noreturn]] void fail_now(std::string_view cause);
  void install_rewrite();
  void fail_rewrite(std::string_view cause);
  void cancel_rewrite();
  int64_t now() const { return context_.clock().steady_milliseconds(); }

  StorageContext context_;
  ChildSlot& child_;
  bool is_on_ = false;
  FrameBuilder frame_;
  bool needs_flush_ = false;
  std::unique_ptr<LogFile> file_;
  uint64_t generation_ = 1;  // rises whenever a rewrite replaces the file
  bool is_current_ = false;
  std::string refusal_;
  int64_t next_sync_ = 0;
  int64_t next_write_attempt_ = 0;

  std::unique_ptr<LogRewrite> rewrite_;
  bool is_rewrite_requested_ = false;
  bool last_rewrite_ok_ = true;
  int64_t next_rewrite_attempt_ = 0;
  uint64_t rewrites_ = 0;
  int64_t rewrite_began_at_ = 0;
  int64_t last_rewrite_seconds_ = -1;
  uint64_t last_copied_bytes_ = 0;
};

}  // namespace venn
