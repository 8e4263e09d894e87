// The half of AppendLog that decides when to rewrite, and sees a rewrite through.
#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/log/append_log.h"

namespace venn {

bool AppendLog::has_moved() const { return file_->path() != context_.log_path(); }

bool AppendLog::is_rewrite_due() const {
  if (is_rewrite_requested_) return true;
  if (now() < next_rewrite_attempt_) return false;
  if (!is_current_ || has_moved()) return true;
  const Config& config = context_.config;
  const auto size = static_cast<double>(file_->size());
  const double growth = 100 * ((size / static_cast<double>(file_->base_size())) - 1);
  return config.auto_aof_rewrite_percentage != 0 &&
         size >= static_cast<double>(config.auto_aof_rewrite_min_size) &&
         growth >= static_cast<double>(config.auto_aof_rewrite_percentage);
}

void AppendLog::start_due_rewrite() {
  if (!is_on_ || rewrite_ || child_.is_taken() || !is_rewrite_due()) return;
  try {
    begin_rewrite();
    child_.start(
        rewrite_->file(), [this] { rewrite_->write_base(); },
        [this](const Background::Failure& failure) {
          last_copied_bytes_ = context_.background.copied_bytes();
          failure.empty() ? rewrite_->note_base_written() : fail_rewrite(failure);
        });
    context_.log.notice("Rewriting the log in the background");
  } catch (const StorageError& error) {
    fail_rewrite(error.what());
  }
}

// Effects so far are in the new base, and so belong to the old file alone.
void AppendLog::begin_rewrite() {
  write_frame();
  frame_.forget_database();
  is_rewrite_requested_ = false;
  rewrite_began_at_ = now();
  rewrite_ = std::make_unique<LogRewrite>(context_);
}

void AppendLog::advance_rewrite() {
  try {
    if (!rewrite_ || !rewrite_->has_base() || !rewrite_->write_new_frames()) return;
    install_rewrite();
  } catch (const StorageError& error) {
    fail_rewrite(error.what());
    return;
  }
  ++rewrites_;
  last_rewrite_seconds_ = (now() - rewrite_began_at_) / 1000;
  context_.log.notice(fmt::format("Rewrote the log: {} bytes", file_->size()));
  // Even under `appendfsync no`, so that the old file cannot return after a power cut.
  file_->start_sync();
}

void AppendLog::rewrite_now() {
  write_base_now({});
  install_now();
}

void AppendLog::write_base_now(const std::function<void()>& on_progress) {
  try {
    begin_rewrite();
    rewrite_->write_base(on_progress);
    rewrite_->note_base_written();
  } catch (const StorageError& error) {
    fail_now(error.what());
  }
}

void AppendLog::install_now() {
  try {
    install_rewrite();
    file_->sync();
  } catch (const StorageError& error) {
    fail_now(error.what());
  }
}

void AppendLog::fail_now(std::string_view cause) {
  rewrite_.reset();
  is_current_ = false;
  refuse_writes(cause);
  throw StorageError(fmt::format("Cannot write {}: {}", quote(context_.log_path()), cause));
}

// Only a file whose lock is held here may be replaced: any other is someone else's data.
void AppendLog::install_rewrite() {
  const bool replaces_own = file_ && file_->path() == rewrite_->target();
  file_ = rewrite_->install(replaces_own ? IfExists::kReplace : IfExists::kFail);
  ++generation_;
  rewrite_.reset();
  is_current_ = last_rewrite_ok_ = true;
  accept_writes();
}

void AppendLog::fail_rewrite(std::string_view cause) {
  context_.log.warning(fmt::format("Cannot rewrite {}: {}", quote(context_.log_path()), cause));
  rewrite_.reset();
  last_rewrite_ok_ = false;
  next_rewrite_attempt_ = now() + kForkRetryMilliseconds;
  if (!is_current_) refuse_writes(cause);
}

void AppendLog::cancel_rewrite() {
  if (rewrite_ && !rewrite_->has_base()) child_.cancel();
  rewrite_.reset();
}

}  // namespace venn
