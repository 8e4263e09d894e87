#pragma once

#include <cstddef>
#include <cstdint>

namespace venn {

class Engine;

// The work that no client asks for: expiring, evicting, freeing, and dropping idle clients.
class Housekeeping {
 public:
  explicit Housekeeping(Engine& engine) : engine_(engine) {}

  // Frees and evicts while over maxmemory, for a slice at most; `run_slice` does the rest.
  // False if memory is over and nothing more can go.
  bool make_room();

  void tick();
  void each_second();
  bool has_work() const;
  void run_slice();

 private:
  bool is_over_maxmemory() const;
  bool free_some();
  bool expire_some();

  Engine& engine_;
  bool is_evicting_ = false;
  bool is_expiring_ = false;
  size_t sweeping_ = 0;  // the database
  uint64_t commands_a_second_ago_ = 0;
};

}  // namespace venn
