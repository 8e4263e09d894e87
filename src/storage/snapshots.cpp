#include "venn/storage/snapshots.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/rdb/writer.h"

namespace venn {

Snapshots::Snapshots(const StorageContext& context, ChildSlot& child, AppendLog& append_log)
    : context_(context),
      child_(child),
      append_log_(append_log),
      last_unix_seconds_(context.clock().unix_seconds()),
      last_steady_milliseconds_(context.clock().steady_milliseconds()) {}

bool Snapshots::is_file_protected() const {
  return !protected_path_.empty() && protected_path_ == context_.snapshot_path() &&
         context_.files.exists(protected_path_);
}

void Snapshots::check_unprotected() {
  if (is_file_protected()) {
    throw StorageError(describe_failure(
        "it holds types that Venn lacks, which would be lost; move it away or change dbfilename"));
  }
  if (protected_path_ == context_.snapshot_path()) protected_path_.clear();
}

void Snapshots::save(const std::optional<StreamPosition>& resume_point) {
  if (in_progress_) throw StorageError("Background save already in progress");
  check_unprotected();
  const Instant now = instant();
  try {
    StagedFile staged(context_.files, context_.snapshot_path());
    write(staged, resume_point);
    note_success(now);
  } catch (const StorageError& error) {
    throw StorageError(describe_failure(error.what()));
  }
}

void Snapshots::start() {
  is_scheduled_ = false;
  check_unprotected();
  try {
    in_progress_.emplace(context_.files, context_.snapshot_path());
    began_at_ = context_.clock().steady_milliseconds();
    child_.start(
        in_progress_->file(), [this] { write(*in_progress_, {}); },
        [this, now = instant()](const auto& failure) { on_child_ended(now, failure); });
    context_.log.notice("Saving in the background");
  } catch (const StorageError& error) {
    note_failure(error.what());
    throw StorageError(describe_failure(error.what()));
  }
}

void Snapshots::start_if_due() {
  try {
    if (is_scheduled_ || (is_due() && !is_file_protected())) start();
  } catch (const StorageError& error) {
    next_attempt_ = context_.clock().steady_milliseconds() + kForkRetryMilliseconds;
    context_.log.warning(error.what());
  }
}

void Snapshots::cancel() {
  if (in_progress_) child_.cancel();
  in_progress_.reset();
}

bool Snapshots::is_due() const {
  const int64_t now = context_.clock().steady_milliseconds();
  if (now < next_attempt_) return false;
  // Refused writes reach no save point, and a log that was turned off waits for its successor.
  if (refuses_writes() || (!append_log_.is_on() && append_log_.has_stale_file())) return true;
  return std::ranges::any_of(context_.config.save, [&](const SavePoint& point) {
    return std::cmp_greater_equal(unsaved_changes(), point.changes) &&
           (now - last_steady_milliseconds_) / 1000 >= point.seconds;
  });
}

Snapshots::Instant Snapshots::instant() const {
  return {context_.keyspace.shared().changes, context_.clock().steady_milliseconds(),
          append_log_.has_stale_file()};
}

int64_t Snapshots::seconds_since_start() const {
  return (context_.clock().steady_milliseconds() - began_at_) / 1000;
}

// In the background this is all the child's work, so that the loop waits neither for a sync nor
// for the old file's blocks to be freed.
void Snapshots::write(StagedFile& staged, const std::optional<StreamPosition>& resume_point) const {
  rdb::SnapshotWriter(context_, {context_.config.snapshot_format, resume_point, true})
      .append_to(staged.file());
  staged.commit();
}

void Snapshots::on_child_ended(const Instant& instant, const Background::Failure& failure) {
  last_duration_seconds_ = seconds_since_start();
  last_copied_bytes_ = context_.background.copied_bytes();
  try {
    if (!failure.empty()) throw StorageError(failure);
    in_progress_.reset();
    note_success(instant);
  } catch (const StorageError& error) {
    note_failure(error.what());
    context_.log.warning(describe_failure(error.what()));
  }
}

void Snapshots::note_success(const Instant& instant) {
  // The next start would prefer the log, so a save is not complete while an older one remains.
  if (instant.supersedes_log) append_log_.remove_stale_file();
  saved_changes_ = instant.changes;
  last_unix_seconds_ = context_.clock().unix_seconds();
  last_steady_milliseconds_ = context_.clock().steady_milliseconds();
  refusal_.clear();
  ++saves_;
  context_.log.notice(fmt::format("Saved {}", quote(context_.snapshot_path())));
}

void Snapshots::note_failure(std::string_view cause) {
  in_progress_.reset();
  refusal_ = fmt::format(
      "MISCONF Errors writing the RDB snapshot: {}. Writes are refused until a save succeeds, "
      "because stop-writes-on-bgsave-error is yes",
      cause);
  next_attempt_ = context_.clock().steady_milliseconds() + kForkRetryMilliseconds;
}

std::string Snapshots::describe_failure(std::string_view cause) const {
  return fmt::format("Cannot save {}: {}", quote(context_.snapshot_path()), cause);
}

void Snapshots::report(PersistenceStatus& status) const {
  status.changes_since_save = unsaved_changes();
  status.last_save_time = last_unix_seconds_;
  status.saves = saves_;
  status.saving = in_progress_.has_value();
  status.last_save_ok = refusal_.empty();
  status.last_save_seconds = last_duration_seconds_;
  if (in_progress_) status.current_save_seconds = seconds_since_start();
  status.last_save_copied = last_copied_bytes_;
}

}  // namespace venn
