#pragma once

#include <functional>
#include <optional>

#include "venn/db/keyspace.h"
#include "venn/storage/file_system.h"
#include "venn/storage/skipped_keys.h"
#include "venn/storage/stream_position.h"

namespace venn::rdb {

// Appends a whole snapshot to the file, without syncing it. One for replicas has a position.
void write_snapshot(File& file, const Keyspace& keyspace, const SkippedKeys& skipped,
                    const std::optional<StreamPosition>& position = {},
                    const std::function<void()>& on_progress = {});

}  // namespace venn::rdb
