#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "venn/db/keyspace.h"
#include "venn/storage/byte_reader.h"
#include "venn/storage/foreign/skipped_keys.h"
#include "venn/storage/lineage.h"

namespace venn::rdb {

struct ReadOptions {
  bool skips_foreign_types = false;
  // Wrong when effects follow the snapshot, since they took place while those keys lived.
  bool drops_overdue_keys = false;
};

struct ReadSummary {
  // How many values of each foreign type were left out.
  std::map<std::string_view, uint64_t> skipped;
  uint64_t keys = 0;                // of Venn's own types
  uint64_t half_imported_keys = 0;  // left out, since they still belong to another shard
  size_t stream_database = 0;
  Lineage lineage;
};

// For going through a snapshot without a keyspace.
struct Visitor {
  std::function<void(std::string_view name, std::string_view value)> on_field;
  std::function<void(uint64_t database, Value::Ptr value, Deadline deadline)> on_key;
};

bool starts_with_snapshot(ByteReader& bytes);

// Adds a snapshot's keys to the keyspace, and what it lacks to `skipped`. Leaves `bytes` just past
// its checksum. Throws StorageError or ForeignType, by when some keys may have been added.
ReadSummary read_snapshot(ByteReader& bytes, Keyspace& keyspace, SkippedKeys& skipped,
                          const ReadOptions& options);

// Reads every value, and keeps none. Throws StorageError for damage.
ReadSummary check_snapshot(ByteReader& bytes, const SetContext& sets);
// The same, but it hands each on. Throws ForeignType too.
void visit_snapshot(ByteReader& bytes, const SetContext& sets, const Visitor& visitor);

// Whether loading the snapshot would leave something out. It reads only the start of a file that
// Venn wrote.
bool holds_foreign_types(ByteReader& bytes, const SetContext& sets);

}  // namespace venn::rdb
