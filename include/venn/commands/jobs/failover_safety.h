#pragma once

#include "venn/cluster/layout.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// Waits until the stream, up to that offset, would survive a failover of this node's shard. Throws
// CommandError if that takes too long, or this node no longer leads.
Job await_failover_safety(Call& call, cluster::Layout& layout, ReplicationStream& stream,
                          int64_t offset, cluster::IfAllAreDown if_all_are_down,
                          int64_t patience_milliseconds);

}  // namespace venn::jobs
