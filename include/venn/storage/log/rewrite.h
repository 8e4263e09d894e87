#pragma once

#include <deque>
#include <future>
#include <memory>
#include <string>

#include "venn/storage/log/log_file.h"
#include "venn/storage/staged_file.h"
#include "venn/storage/storage_context.h"

namespace venn {

// A new log in the making. A child writes its base, while the frames that follow that instant wait
// here. Failures are thrown as StorageError, and leave the old log as it was.
class LogRewrite {
 public:
  explicit LogRewrite(const StorageContext& context);
  LogRewrite(const LogRewrite&) = delete;
  LogRewrite& operator=(const LogRewrite&) = delete;
  ~LogRewrite();

  const std::string& target() const { return staged_.target(); }
  File& file() { return staged_.file(); }
  size_t buffered() const { return buffered_; }

  // The child's work.
  void write_base(const std::function<void()>& on_progress = {});
  void note_base_written() { has_base_ = true; }
  bool has_base() const { return has_base_; }

  void add(std::string_view frame);
  // Does a bounded step of what follows the base. True when the file lacks nothing, and all but
  // the latest frames are synced.
  bool write_new_frames();
  // Gives the file its name, which the returned log has yet to sync.
  std::unique_ptr<LogFile> install(IfExists if_exists);

 private:
  StorageContext context_;
  StagedFile staged_;
  bool has_base_ = false;
  uint64_t frames_size_ = 0;  // of those in the file
  std::deque<std::string> waiting_;
  size_t buffered_ = 0;
  size_t added_since_step_ = 0;
  std::future<void> syncing_;
};

}  // namespace venn
