#pragma once

#include <functional>
#include <optional>

#include "venn/storage/storage_context.h"
#include "venn/storage/stream_position.h"

namespace venn::rdb {

// Appends a whole snapshot to the file, without syncing it. One for replicas has a position.
void write_snapshot(File& file, const Keyspace& keyspace, const SkippedKeys& skipped,
                    const Lineage& lineage, const std::optional<StreamPosition>& position = {},
                    const std::function<void()>& on_progress = {});

inline void write_snapshot(File& file, const StorageContext& stored,
                           const std::optional<StreamPosition>& position = {},
                           const std::function<void()>& on_progress = {}) {
  write_snapshot(file, stored.keyspace, stored.skipped, stored.lineage, position, on_progress);
}

}  // namespace venn::rdb
