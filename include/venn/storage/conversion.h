#pragma once

#include <cstdint>
#include <string>

#include "venn/core/set/set.h"
#include "venn/platform/file_system.h"

namespace venn {

struct Conversion {
  int64_t now = 0;         // Unix milliseconds
  uint64_t databases = 0;  // that the reader has
  // Whether members may lose their deadlines, which RDB cannot hold. Those that are due go.
  bool drops_deadlines = false;
};

// Copies a snapshot to an RDB file that Redis and Valkey load. It holds the dictionary, the pieces
// that values share and one value at a time, and never what those spell out. Returns how many
// deadlines were lost, and throws StorageError.
uint64_t convert_to_rdb(File& snapshot, const std::string& name, const SetContext& sets,
                        const Conversion& conversion, File& converted);

}  // namespace venn
