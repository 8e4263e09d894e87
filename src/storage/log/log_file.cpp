#include "venn/storage/log/log_file.h"

#include <utility>

#include "venn/platform/storage_error.h"

namespace venn {

LogFile::LogFile(FileSystem& files, Background& background, std::string path,
                 std::unique_ptr<File> file, LogExtent extent)
    : files_(files),
      background_(background),
      path_(std::move(path)),
      file_(closed_in_background(std::move(file), background)),
      size_(extent.whole_size),
      base_size_(extent.base_size) {}

void LogFile::write(std::string_view frame) {
  if (!backlog_.empty()) {
    backlog_ += frame;
    return;
  }
  try {
    file_->append(frame);
  } catch (const StorageError&) {
    // The part that was written is a torn tail, until `write_backlog` cuts it.
    backlog_ = frame;
    throw;
  }
  size_ += frame.size();
  has_unsynced_bytes_ = true;
}

void LogFile::write_backlog() {
  file_->truncate(size_);
  file_->append(backlog_);
  size_ += std::exchange(backlog_, {}).size();
  backlog_.shrink_to_fit();
  has_unsynced_bytes_ = true;
}

void LogFile::sync() {
  if (syncing_.valid()) syncing_.get();
  if (has_unsynced_bytes_) take_sync_work()();
  synced_size_ = syncing_size_;
}

bool LogFile::start_sync() {
  if (!has_unsynced_bytes_ || syncing_.valid()) return false;
  syncing_ = background_.run_on_thread(take_sync_work());
  return true;
}

void LogFile::collect_sync() {
  if (!syncing_.valid() || !is_ready(syncing_)) return;
  syncing_.get();
  synced_size_ = syncing_size_;
}

Background::Work LogFile::take_sync_work() {
  has_unsynced_bytes_ = false;
  syncing_size_ = size_;
  if (!std::exchange(has_unsynced_name_, false)) return [file = file_] { file->sync(); };
  return [file = file_, &files = files_, folder = folder_of(path_)] {
    file->sync();
    files.sync_folder(folder);
  };
}

}  // namespace venn
