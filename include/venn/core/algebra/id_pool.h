#pragma once

#include <span>

#include "venn/core/algebra/id_sweep.h"

namespace venn {

// Unites the integers of any number of sets in an empty table, in time that follows their total.
// Scattered ids are sorted. A crowded chunk is ORed into one bitmap and counted once.
class IdPool {
 public:
  IdPool(std::span<const SetView> sets, IdTable& result) : sweep_(sets), result_(result) {}

  // False once the result is complete.
  bool step();

 private:
  void spill();
  void store_bitmap();
  void store_window();
  Container unite(Containers of_one_chunk);

  IdSweep sweep_;
  IdTable& result_;
  uint64_t* bitmap_ = nullptr;  // of a crowded chunk

  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
