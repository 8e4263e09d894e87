#pragma once

#include <span>
#include <vector>

#include "venn/core/algebra/chunk_counters.h"
#include "venn/core/algebra/id_sweep.h"

namespace venn {

// Counts how many of some sets hold each id of one kind, in ascending batches. Scattered ids are
// sorted, and a crowded chunk is added up in counters.
class IdTally {
 public:
  // There must be a set, and no listpack.
  IdTally(std::span<const SetView> sets, IdKind kind)
      : sweep_(sets, kind), counters_(sets.size()) {}

  // Moves to the next batch, which may be empty. False at the end.
  bool step();

  // The batch's ids that meet a quorum of one or more. They last until the next call.
  IdBlock select(Quorum quorum);
  // For an id of the batch.
  size_t count_of(uint64_t id) const;

 private:
  void add_to_counters(uint64_t start, Ids ids, Containers containers);
  void count_next_batch();
  Ids take_ids_through(uint64_t last);
  void count_repeats();

  IdSweep sweep_;
  // What is left of the sweep's window, sorted.
  Ids ids_left_;
  Containers containers_left_;

  ChunkCounters counters_;
  bool is_in_parts_ = false;
  // The batch is in the counters, or else in these two.
  bool is_in_counters_ = false;
  std::vector<uint64_t> listed_;
  std::vector<uint32_t> counts_;

  Container selected_;
  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
