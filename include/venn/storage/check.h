#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "venn/core/set/set.h"
#include "venn/platform/file_system.h"

// Checks and repairs files without a server. Failures of the disk are thrown as StorageError.
namespace venn {

struct Finding {
  bool is_sound = false;
  std::string description;
  // For a log that is sound only up to some frame: where that frame starts.
  std::optional<uint64_t> sound_size = {};
};

// Reads a snapshot or a log of Venn's as a start would, but holds only one value at a time.
Finding check_file(File& file, const std::string& name, const SetContext& sets);

// Keeps a copy of the log, whose path it returns, and then cuts the log to that size.
std::string cut_log(FileSystem& files, File& log, const std::string& path, uint64_t size);

}  // namespace venn
