#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace venn {

struct ForkStats {
  uint64_t count = 0;
  int64_t latest_microseconds = 0;
};

struct RescueStatus {
  size_t files;
  std::string newest;
  bool last_ok;
};

// Figures for INFO.
struct PersistenceStatus {
  uint64_t changes_since_save = 0;
  int64_t last_save_time = 0;  // Unix seconds
  uint64_t saves = 0;
  bool saving = false;
  bool last_save_ok = true;
  int64_t last_save_seconds = -1;
  int64_t current_save_seconds = -1;
  uint64_t last_save_copied = 0;  // bytes, on write
  bool log_enabled = false;
  bool rewriting = false;
  bool rewrite_scheduled = false;
  bool last_rewrite_ok = true;
  uint64_t rewrites = 0;
  int64_t last_rewrite_seconds = -1;
  int64_t current_rewrite_seconds = -1;
  uint64_t last_rewrite_copied = 0;
  bool syncing = false;
  bool last_write_ok = true;
  uint64_t log_size = 0;
  uint64_t log_base_size = 0;
  size_t buffered = 0;  // memory that waits to reach a log
};

}  // namespace venn
