#pragma once

#include <span>
#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// Unites the integers of any number of sets in an empty table, in time that follows their total.
// It sweeps upward through the ids and touches only the sets that have some in the current window.
// Scattered ids are gathered and sorted. A crowded chunk is ORed into one bitmap and counted once.
class IdPool {
 public:
  IdPool(std::span<const SetView> sets, IdTable& result);

  // False once the result is complete.
  bool step();

 private:
  struct Moved {
    size_t index;
    IdReader from;
  };

  void open_some();
  void add_reader(const IdReader& reader);
  bool sweep_window();
  bool gather(uint64_t last);
  void gather_from(IdReader& reader, uint64_t last);
  void note_head(size_t index);
  void retreat(uint64_t first_chunk);
  void spill();
  void store_window(uint64_t first_chunk);
  Container unite(Containers of_one_chunk);
  void adjust_span();

  std::span<const SetView> unopened_;
  IdTable& result_;
  IdTable from_listpacks_;
  size_t total_ = 0;

  std::vector<IdReader> readers_;
  std::vector<uint64_t> heads_;        // the number of each reader's next chunk
  std::vector<uint64_t> group_heads_;  // the least of each 64 heads

  // The window covers this many chunks. One that turns out to hold too much is undone and narrowed.
  uint64_t span_ = 1;
  std::vector<Moved> moved_;
  std::vector<uint64_t> ids_;
  std::vector<Container> containers_;
  size_t work_ = 0;
  // A single chunk cannot be narrowed, so it is spilled into this, over as many steps as it takes.
  uint64_t* bitmap_ = nullptr;

  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
