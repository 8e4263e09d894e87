#pragma once

#include <future>
#include <memory>
#include <string>

#include "venn/platform/background.h"
#include "venn/storage/log/frame.h"

namespace venn {

// An open log, and how much of it is safe. Failures are thrown as StorageError.
class LogFile {
 public:
  LogFile(FileSystem& files, Background& background, std::string path, std::unique_ptr<File> file,
          LogExtent extent);

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }
  uint64_t synced_size() const { return synced_size_; }
  uint64_t base_size() const { return base_size_; }
  // Bytes that a failed write left in memory, with all that came after them.
  size_t backlog() const { return backlog_.size(); }

  // While there is a backlog this only adds to it.
  void write(std::string_view frame);
  void write_backlog();

  void sync();
  bool is_syncing() const { return syncing_.valid(); }
  // False, doing nothing, if all is synced or the last sync has not been collected.
  bool start_sync();
  // Throws if a sync has ended in failure.
  void collect_sync();

 private:
  Background::Work take_sync_work();

  FileSystem& files_;
  Background& background_;
  std::string path_;
  std::shared_ptr<File> file_;
  uint64_t size_;  // of what was written whole
  uint64_t base_size_;
  uint64_t synced_size_ = 0;
  uint64_t syncing_size_ = 0;  // what the latest sync covers
  std::string backlog_;
  bool has_unsynced_bytes_ = true;
  bool has_unsynced_name_ = true;
  std::future<void> syncing_;
};

}  // namespace venn
