#pragma once

#include "venn/storage/byte_reader.h"
#include "venn/storage/log/frame.h"
#include "venn/storage/storage_context.h"

namespace venn {

// Loads a log's snapshot and replays its whole frames. `bytes` reads `file` from its start.
// Throws StorageError for damage.
LogExtent replay_log(File& file, ByteReader& bytes, Keyspace& keyspace, SkippedKeys& skipped,
                     const Replay& replay);

// Runs a command, adding to any error the place that the command came from.
void replay_command(const Replay& replay, Texts command, const ByteReader& source, uint64_t offset);

}  // namespace venn
