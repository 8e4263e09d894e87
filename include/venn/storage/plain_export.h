#pragma once

#include <string>

#include "venn/db/keyspace.h"
#include "venn/platform/file_system.h"

namespace venn {

// Copies a snapshot to one that Redis and Valkey load: members that are due are left out, and the
// others lose their deadlines. It goes by way of `scratch`, which must be empty. Returns how many
// deadlines were lost, and throws StorageError.
uint64_t export_without_deadlines(File& snapshot, const std::string& name, Keyspace& scratch,
                                  File& exported);

}  // namespace venn
