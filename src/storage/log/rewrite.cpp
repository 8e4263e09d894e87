#include "venn/storage/log/rewrite.h"

#include <utility>

#include "venn/storage/log/frame.h"
#include "venn/storage/rdb/writer.h"

namespace venn {
namespace {

// Frames wait in pieces, so that no buffer is ever copied whole in order to grow.
constexpr size_t kPieceSize = size_t{1} << 20;

}  // namespace

LogRewrite::LogRewrite(const StorageContext& context)
    : context_(context), staged_(context.files, context.log_path()) {}

// The thread closes an abandoned file, after any sync of it that is under way.
LogRewrite::~LogRewrite() {
  if (auto file = staged_.release()) closed_in_background(std::move(file), context_.background);
}

void LogRewrite::write_base(const std::function<void()>& on_progress) {
  file().append(kLogSignature);
  rdb::SnapshotWriter(context_, {}).append_to(file(), on_progress);
  file().sync();
}

void LogRewrite::add(std::string_view frame) {
  if (waiting_.empty() || waiting_.back().size() + frame.size() > kPieceSize)
    waiting_.emplace_back().reserve(kPieceSize);
  waiting_.back() += frame;
  buffered_ += frame.size();
  if (has_base()) added_since_step_ += frame.size();
}

bool LogRewrite::write_new_frames() {
  // Each step writes more than has arrived since the last, so any load is caught up with.
  const size_t allowance = std::exchange(added_since_step_, 0) + (2 * kPieceSize);
  for (size_t written = 0; written < allowance && !waiting_.empty(); waiting_.pop_front()) {
    file().append(waiting_.front());
    written += waiting_.front().size();
    frames_size_ += waiting_.front().size();
    buffered_ -= waiting_.front().size();
  }
  if (!waiting_.empty()) return false;
  if (!syncing_.valid())
    syncing_ = context_.background.run_on_thread([&unsynced = file()] { unsynced.sync(); });
  if (!is_ready(syncing_)) return false;
  syncing_.get();
  return true;
}

std::unique_ptr<LogFile> LogRewrite::install(IfExists if_exists) {
  // Writes that the old log has made safe must be as safe in this one before it takes over.
  if (context_.config.appendfsync == SyncPolicy::kAlways) file().sync();
  const uint64_t size = file().size();
  staged_.rename(if_exists);
  return std::make_unique<LogFile>(context_.files, context_.background, target(), staged_.release(),
                                   LogExtent{size - frames_size_, size});
}

}  // namespace venn
