#pragma once

#include "venn/storage/log/append_log.h"
#include "venn/storage/snapshots.h"

namespace venn {

// At start: picks the newest data in the folder, loads it, and opens the log if that is on. Where
// it cannot tell what is newest, or would have to ignore a log, it throws StorageError.
void recover(const StorageContext& context, AppendLog& append_log, Snapshots& snapshots,
             const Replay& replay, const LoadProgress& on_progress);

}  // namespace venn
