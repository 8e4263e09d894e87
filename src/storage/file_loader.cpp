#include "venn/storage/file_loader.h"

#include <fmt/format.h>

#include "venn/storage/log/redis_log.h"
#include "venn/storage/log/replay.h"

namespace venn {

FileLoader::FileLoader(const StorageContext& context, File& file, std::string name,
                       LoadProgress on_progress)
    : context_(context),
      on_progress_(std::move(on_progress)),
      file_(file),
      bytes_(file, std::move(name)),
      started_at_(context.clock().steady_milliseconds()),
      reported_at_(started_at_) {
  bytes_.on_progress = [this] { report_progress(); };
}

rdb::ReadSummary FileLoader::load_snapshot(bool drops_overdue_keys) {
  rdb::ReadSummary summary = read_snapshot(drops_overdue_keys);
  report_end();
  return summary;
}

LogExtent FileLoader::load_log(const Replay& replay) {
  const LogExtent extent = replay_log(file_, bytes_, context_.keyspace, context_.skipped, replay);
  if (extent.whole_size < bytes_.size()) {
    report_torn_tail(extent.whole_size);
    file_.truncate(extent.whole_size);
    file_.sync();
  }
  report_end();
  return extent;
}

void FileLoader::load_redis_log(const Replay& replay, bool is_last) {
  if (rdb::starts_with_snapshot(bytes_)) read_snapshot(false);
  if (const uint64_t end = replay_redis_commands(bytes_, replay); end < bytes_.size()) {
    if (!is_last) bytes_.fail_at(end, "it ends inside a command, and is not the last file");
    report_torn_tail(end);
  }
  report_end();
}

rdb::ReadSummary FileLoader::read_snapshot(bool drops_overdue_keys) {
  const rdb::ReadOptions options{context_.config.skip_foreign_types, drops_overdue_keys};
  rdb::ReadSummary summary =
      rdb::read_snapshot(bytes_, context_.keyspace, context_.skipped, options);
  for (const auto& [type, count] : summary.skipped)
    context_.log.warning(fmt::format("Skipped {} of type {} in {}", count, type, bytes_.name()));
  return summary;
}

void FileLoader::report_progress() {
  constexpr int64_t kReportMilliseconds = 2000;
  if (on_progress_) on_progress_(bytes_.offset(), bytes_.size());
  const int64_t now = context_.clock().steady_milliseconds();
  if (now - reported_at_ < kReportMilliseconds) return;
  reported_at_ = now;
  context_.log.notice(
      fmt::format("Loading {}: {}%", bytes_.name(), bytes_.offset() * 100 / bytes_.size()));
}

void FileLoader::report_torn_tail(uint64_t offset) const {
  context_.log.warning(fmt::format("{} has a torn tail: dropping its last {} bytes, from offset {}",
                                   bytes_.name(), bytes_.size() - offset, offset));
}

void FileLoader::report_end() const {
  size_t keys = 0;
  for (const Database& database : context_.keyspace) keys += database.size();
  context_.log.notice(fmt::format("Loaded {} in {} ms; keys in memory: {}", bytes_.name(),
                                  context_.clock().steady_milliseconds() - started_at_, keys));
}

}  // namespace venn
