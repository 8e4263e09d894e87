#pragma once

#include <cstdint>

namespace venn {

enum class Pause : uint8_t { kNone, kWrites, kAll };

// What the server as a whole is ready to do.
struct Availability {
  bool is_restricted() const { return is_busy || is_paused(); }
  bool is_paused() const { return pause != Pause::kNone || is_failing_over; }
  void end_pause() {
    pause = Pause::kNone;
    pause_ends_at = 0;
  }

  // A slow script is half done, so nothing else may use the data.
  bool is_busy = false;
  // By CLIENT PAUSE. Keys neither expire nor are evicted meanwhile.
  Pause pause = Pause::kNone;
  int64_t pause_ends_at = 0;  // steady milliseconds
  // A pause of writes that only the failover itself can end.
  bool is_failing_over = false;

  bool is_loading = false;
  int64_t load_began_at = 0;  // Unix milliseconds
  uint64_t loaded_bytes = 0;
  uint64_t bytes_to_load = 0;

  // Writes wait, while replicas catch up.
  bool is_shutting_down = false;
  bool has_stopped = false;
};

}  // namespace venn
