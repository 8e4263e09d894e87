#pragma once

#include <string>
#include <vector>

#include "venn/storage/byte_reader.h"
#include "venn/storage/storage_context.h"

// Reads the append-only files that Redis and Valkey write.
namespace venn {

// The paths of an append-only folder's files, in the order to load them.
std::vector<std::string> redis_log_files(FileSystem& files, const std::string& folder,
                                         const std::string& log_name);

// Replays commands to the end of the file, starting in database 0. Returns where the last whole
// command or transaction ends; what follows is a torn tail. Throws StorageError for damage.
uint64_t replay_redis_commands(ByteReader& bytes, const Replay& replay);

}  // namespace venn
