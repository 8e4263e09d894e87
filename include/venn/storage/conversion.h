#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "venn/core/set/set.h"
#include "venn/platform/file_system.h"
#include "venn/storage/rdb/format.h"

namespace venn {

struct Conversion {
  int64_t now = 0;         // Unix milliseconds
  uint64_t databases = 0;  // that the reader has
  // How the reader writes the deadlines of hashes' fields, if it has them. None has a set's.
  std::optional<rdb::Dialect> dialect = rdb::Dialect::kRedis;
  // Whether the deadlines that it cannot hold may be lost. Members that are due go.
  bool drops_deadlines = false;
};

// Copies a snapshot to an RDB file that Redis and Valkey load. It holds the dictionary, the pieces
// that values share and one value at a time, and never what those spell out. Returns how many
// deadlines were lost, and throws StorageError.
uint64_t convert_to_rdb(File& snapshot, const std::string& name, const SetContext& sets,
                        const Conversion& conversion, File& converted);

}  // namespace venn
