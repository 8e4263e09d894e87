#pragma once

#include <string>

#include "venn/storage/byte_reader.h"
#include "venn/storage/log/frame.h"
#include "venn/storage/rdb/reader.h"
#include "venn/storage/storage_context.h"

namespace venn {

// Loads one file into a keyspace, and tells the server's log how that goes.
class FileLoader {
 public:
  // `name` is how messages refer to the file.
  FileLoader(const StorageContext& context, File& file, std::string name, LoadProgress on_progress);

  bool is_venn_log() { return bytes_.next_is(kLogName); }

  rdb::ReadSummary load_snapshot(bool drops_overdue_keys);
  // Cuts a torn tail from the file.
  LogExtent load_log(const Replay& replay);
  // Leaves the file as it is. Only the last of a folder's files may have a torn tail.
  void load_redis_log(const Replay& replay, bool is_last);

 private:
  rdb::ReadSummary read_snapshot(bool drops_overdue_keys);
  void report_progress();
  // `mender` is the tool for this kind of log.
  void accept_torn_tail(uint64_t offset, std::string_view mender) const;
  void report_end() const;

  const Config& config_;
  Keyspace& keyspace_;
  SkippedKeys& skipped_;
  Lineage& lineage_;
  Log& log_;
  Clock& clock_;
  LoadProgress on_progress_;
  File& file_;
  ByteReader bytes_;
  int64_t started_at_;
  int64_t reported_at_;
};

}  // namespace venn
