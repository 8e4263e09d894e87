#include "venn/storage/log/append_log.h"

#include <utility>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"

namespace venn {
namespace {

constexpr int64_t kSyncMilliseconds = 1000;
constexpr int64_t kWriteRetryMilliseconds = 100;

}  // namespace

void AppendLog::resume(std::unique_ptr<File> file, LogExtent extent) {
  file_ = std::make_unique<LogFile>(context_.files, context_.background, context_.log_path(),
                                    std::move(file), extent);
  is_on_ = is_current_ = true;
}

void AppendLog::write_first(const std::function<void()>& on_progress) {
  write_base_now(on_progress);
}

void AppendLog::install_first(std::unique_ptr<File> replaced) {
  if (replaced) resume(std::move(replaced), {});
  is_on_ = true;
  install_now();
}

void AppendLog::turn_on() {
  const std::string path = context_.log_path();
  if (!(file_ && file_->path() == path) && context_.files.exists(path))
    throw StorageError(quote(path) + " exists, and is not this server's log");
  is_on_ = is_rewrite_requested_ = true;
}

void AppendLog::turn_off() {
  cancel_rewrite();
  write_frame();
  if (is_current_) file_->start_sync();
  is_on_ = is_current_ = is_rewrite_requested_ = false;
  refusal_.clear();
}

void AppendLog::restart() {
  if (!is_on_) return;
  cancel_rewrite();
  write_frame();
  is_current_ = false;
  is_rewrite_requested_ = true;
}

void AppendLog::remove_stale_file() {
  if (!has_stale_file()) return;
  context_.files.remove(file_->path());
  context_.files.sync_folder(folder_of(file_->path()));
  context_.log.notice(fmt::format("Removed {}: the snapshot is newer", quote(file_->path())));
  file_.reset();
}

// After a failed sync the kernel may drop the pages and report success the next time, so the file
// cannot be trusted again. Only a rewrite from memory ends that fault.
template <typename Sync>
void AppendLog::guard_sync(Sync&& sync) {
  if (!is_current_) return;
  try {
    sync();
  } catch (const StorageError& error) {
    is_current_ = false;
    refuse_writes(error.what());
  }
}

bool AppendLog::flush() {
  if (!std::exchange(needs_flush_, false)) return true;
  write_frame();
  if (context_.config.appendfsync == SyncPolicy::kAlways) sync_by_policy();
  return refusal_.empty();
}

bool AppendLog::sync_towards(SyncGoal& goal) {
  write_frame();
  if (!is_current_ || file_->backlog() != 0) return false;
  if (goal.generation != generation_) goal = {generation_, file_->size()};
  guard_sync([&] {
    file_->collect_sync();
    if (file_->synced_size() < goal.size) file_->start_sync();
  });
  return is_current_ && file_->synced_size() >= goal.size;
}

void AppendLog::write_frame() {
  if (frame_.empty()) return;
  if (context_.lineage.is_shared()) frame_.add_mark(context_.lineage);
  const std::string_view frame = frame_.seal();
  if (rewrite_) rewrite_->add(frame);
  try {
    if (is_current_) file_->write(frame);
  } catch (const StorageError& error) {
    refuse_writes(error.what());
  }
  frame_.clear();
}

void AppendLog::write_backlog() {
  next_write_attempt_ = now() + kWriteRetryMilliseconds;
  try {
    file_->write_backlog();
    accept_writes();
  } catch (const StorageError& error) {
    refuse_writes(error.what());
  }
}

void AppendLog::sync_by_policy() {
  guard_sync([&] {
    file_->collect_sync();
    if (context_.config.appendfsync == SyncPolicy::kAlways) {
      file_->sync();
    } else if (context_.config.appendfsync == SyncPolicy::kEverySecond && now() >= next_sync_) {
      if (file_->start_sync()) next_sync_ = now() + kSyncMilliseconds;
    }
  });
}

void AppendLog::refuse_writes(std::string_view cause) {
  if (refusal_.empty()) {
    context_.log.warning(fmt::format("Refusing writes, because {} cannot be written: {}",
                                     quote(context_.log_path()), cause));
  }
  refusal_ = fmt::format("MISCONF Errors writing to the AOF file: {}", cause);
}

void AppendLog::accept_writes() {
  if (!refusal_.empty()) context_.log.notice("The log can be written again: accepting writes");
  refusal_.clear();
}

void AppendLog::tick() {
  if (!is_on_) return;
  write_frame();
  if (is_current_ && file_->backlog() != 0 && now() >= next_write_attempt_) write_backlog();
  advance_rewrite();
  sync_by_policy();
}

void AppendLog::shut_down(std::string_view last_note) {
  if (!is_on_) return;
  cancel_rewrite();
  write_frame();
  if (is_current_ && file_->backlog() != 0) write_backlog();
  guard_sync([&] { file_->sync(); });
  if (!is_current_ || !refusal_.empty() || has_moved()) rewrite_now();
  if (last_note.empty()) return;
  // No data depends on it, so it need not be synced.
  append_note(last_note);
  write_frame();
}

void AppendLog::report(PersistenceStatus& status) const {
  status.log_enabled = is_on_;
  status.rewriting = is_rewriting();
  status.rewrite_scheduled = is_rewrite_requested_ && !status.rewriting;
  status.last_rewrite_ok = last_rewrite_ok_;
  status.rewrites = rewrites_;
  status.last_rewrite_seconds = last_rewrite_seconds_;
  if (rewrite_) status.current_rewrite_seconds = (now() - rewrite_began_at_) / 1000;
  status.last_rewrite_copied = last_copied_bytes_;
  status.last_write_ok = refusal_.empty();
  status.buffered = frame_.size() + (rewrite_ ? rewrite_->buffered() : 0);
  if (!file_) return;
  status.syncing = file_->is_syncing();
  status.log_size = file_->size();
  status.log_base_size = file_->base_size();
  status.buffered += file_->backlog();
}

}  // namespace venn
