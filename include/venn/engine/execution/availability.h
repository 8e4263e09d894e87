#pragma once

#include <cstdint>

namespace venn {

// What the server as a whole is ready to do.
struct Availability {
  bool is_loading = false;
  int64_t load_began_at = 0;  // Unix milliseconds
  uint64_t loaded_bytes = 0;
  uint64_t bytes_to_load = 0;

  // Writes wait, while replicas catch up.
  bool is_shutting_down = false;
  bool has_stopped = false;
};

}  // namespace venn
