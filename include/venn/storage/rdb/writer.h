#pragma once

#include <functional>
#include <optional>

#include "venn/storage/rdb/encoder.h"
#include "venn/storage/storage_context.h"
#include "venn/storage/stream_position.h"

namespace venn::rdb {

struct WriteOptions {
  SnapshotFormat format = SnapshotFormat::kVenn;
  std::optional<StreamPosition> position = {};
  // Whether a server that starts from it is to go on from that position.
  bool resumes = false;
  // For RDB, if some hash has fields with deadlines. Any other is the same for both.
  Dialect dialect = Dialect::kRedis;
};

// Writes the same bytes each time, for as long as the data stays as it is.
class SnapshotWriter {
 public:
  SnapshotWriter(const StorageContext& stored, WriteOptions options)
      : stored_(stored), options_(std::move(options)), now_(stored.clock().unix_milliseconds()) {}

  void write(Encoder::Sink sink) const;
  // It does not sync the file.
  void append_to(File& file, const std::function<void()>& on_progress = {}) const;

 private:
  void write_header(Encoder& out) const;
  void write_usage(Encoder& out, const Value& value) const;

  const StorageContext& stored_;
  WriteOptions options_;
  int64_t now_;
};

// The parts of a snapshot, for those who write one from elsewhere than a keyspace.
inline constexpr size_t kSnapshotBufferSize = size_t{256} << 10;
void write_field(Encoder& out, std::string_view name, std::string_view value);
void write_deadline(Encoder& out, Deadline deadline);

}  // namespace venn::rdb
