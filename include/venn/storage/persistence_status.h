#pragma once

#include <cstddef>
#include <cstdint>

namespace venn {

// Figures for INFO.
struct PersistenceStatus {
  uint64_t changes_since_save = 0;
  int64_t last_save_time = 0;  // Unix seconds
  uint64_t saves = 0;
  bool saving = false;
  bool last_save_ok = true;
  int64_t last_save_seconds = -1;
  bool log_enabled = false;
  bool rewriting = false;
  bool rewrite_scheduled = false;
  bool last_rewrite_ok = true;
  uint64_t rewrites = 0;
  bool last_write_ok = true;
  uint64_t log_size = 0;
  uint64_t log_base_size = 0;
  size_t buffered = 0;  // memory that waits to reach a log
};

}  // namespace venn
