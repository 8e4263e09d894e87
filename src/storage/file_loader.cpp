#include "venn/storage/file_loader.h"

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/foreign/redis_log.h"
#include "venn/storage/log/replay.h"

namespace venn {

FileLoader::FileLoader(const StorageContext& context, File& file, std::string name,
                       LoadProgress on_progress)
    : config_(context.config),
      keyspace_(context.keyspace),
      skipped_(context.skipped),
      lineage_(context.lineage),
      log_(context.log),
      clock_(context.clock()),
      on_progress_(std::move(on_progress)),
      file_(file),
      bytes_(file, std::move(name)),
      started_at_(clock_.steady_milliseconds()),
      reported_at_(started_at_) {
  bytes_.on_progress = [this] { report_progress(); };
}

rdb::ReadSummary FileLoader::load_snapshot(bool drops_overdue_keys) {
  rdb::ReadSummary summary = read_snapshot(drops_overdue_keys);
  report_end();
  return summary;
}

LogExtent FileLoader::load_log(const Replay& replay) {
  read_log_signature(bytes_);
  lineage_.adopt(rdb::read_snapshot(bytes_, keyspace_, skipped_, {}).lineage);
  const uint64_t base_size = bytes_.offset();
  const LogExtent extent{base_size, replay_frames(file_, bytes_, skipped_, lineage_, replay)};
  if (extent.whole_size < bytes_.size()) {
    accept_torn_tail(extent.whole_size, "venn-check");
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
    accept_torn_tail(end, "redis-check-aof");
  }
  report_end();
}

rdb::ReadSummary FileLoader::read_snapshot(bool drops_overdue_keys) {
  const rdb::ReadOptions options{config_.skip_foreign_types, drops_overdue_keys};
  rdb::ReadSummary summary = rdb::read_snapshot(bytes_, keyspace_, skipped_, options);
  lineage_.adopt(summary.lineage);
  for (const auto& [type, count] : summary.skipped)
    log_.warning(fmt::format("Skipped {} of type {} in {}", count, type, bytes_.name()));
  if (summary.half_imported_keys != 0) {
    log_.warning(fmt::format("Left out {} keys of an unfinished slot import in {}",
                             summary.half_imported_keys, bytes_.name()));
  }
  return summary;
}

void FileLoader::report_progress() {
  constexpr int64_t kReportMilliseconds = 2000;
  if (on_progress_) on_progress_(bytes_.offset(), bytes_.size());
  const int64_t now = clock_.steady_milliseconds();
  if (now - reported_at_ < kReportMilliseconds) return;
  reported_at_ = now;
  log_.notice(fmt::format("Loading {}: {}%", bytes_.name(), bytes_.offset() * 100 / bytes_.size()));
}

void FileLoader::accept_torn_tail(uint64_t offset, std::string_view mender) const {
  if (!config_.aof_load_truncated) {
    throw StorageError(fmt::format(
        "{} has a torn tail from offset {}, and aof-load-truncated is no; {} --fix cuts it",
        bytes_.name(), offset, mender));
  }
  log_.warning(fmt::format("{} has a torn tail: dropping its last {} bytes, from offset {}",
                           bytes_.name(), bytes_.size() - offset, offset));
}

void FileLoader::report_end() const {
  size_t keys = 0;
  for (const Database& database : keyspace_) keys += database.size();
  log_.notice(fmt::format("Loaded {} in {} ms; keys in memory: {}", bytes_.name(),
                          clock_.steady_milliseconds() - started_at_, keys));
}

}  // namespace venn
