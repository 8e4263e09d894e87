#pragma once

#include <optional>

#include "venn/db/keyspace.h"
#include "venn/storage/file_system.h"
#include "venn/storage/stream_position.h"

namespace venn::rdb {

// Appends a whole snapshot to the file, without syncing it.
void write_snapshot(File& file, const Keyspace& keyspace,
                    const std::optional<StreamPosition>& position = {});

}  // namespace venn::rdb
