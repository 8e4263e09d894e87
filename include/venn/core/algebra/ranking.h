#pragma once

#include <vector>

#include "venn/core/algebra/tally.h"
#include "venn/core/set/sorter.h"

namespace venn {

// Finds the candidates that the most of some sets hold. Among equals, integers come first by value,
// and then other members by bytes. `step` until it returns false, then take `size` from `next`.
class Ranking {
 public:
  struct Place {
    std::string_view member;  // which lasts as long as the ranking
    size_t count;
  };

  // It keeps `limit` members, one or more.
  Ranking(SetView candidates, std::vector<SetView> sets, size_t limit, Dictionary& dictionary);

  bool step();
  size_t size() const { return sorter_.size(); }
  Place next();

 private:
  bool count_some();
  void enter(IdTally& batch, IdKind kind);
  uint32_t least_count(IdKind kind);
  SetView candidates() const { return tally_.sets().back(); }

  // The candidates are counted as one more set, so that those in no other are met too.
  Tally tally_;
  const Dictionary& dictionary_;
  Sorter sorter_;
  bool is_counting_ = true;
  std::optional<uint64_t> resume_;  // in a batch that takes several steps
  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
