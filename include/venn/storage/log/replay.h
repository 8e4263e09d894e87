#pragma once

#include "venn/storage/byte_reader.h"
#include "venn/storage/lineage.h"
#include "venn/storage/log/frame.h"
#include "venn/storage/storage_context.h"

namespace venn {

void read_log_signature(ByteReader& bytes);

// Replays the whole frames from where `bytes` stands in `file`, and returns where the last one
// ends. Throws DamagedFrame.
uint64_t replay_frames(File& file, ByteReader& bytes, SkippedKeys& skipped, Lineage& lineage,
                       const Replay& replay);

// Runs a command, adding to any error the place that the command came from.
void replay_command(const Replay& replay, Texts command, const ByteReader& source, uint64_t offset);

}  // namespace venn
