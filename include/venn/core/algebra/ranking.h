#pragma once

#include <vector>

#include "venn/core/algebra/score_column.h"
#include "venn/core/algebra/score_sorter.h"
#include "venn/core/algebra/tally.h"

namespace venn {

// Finds the candidates that the most of some sets hold. Among equals, integers come first by value,
// and then other members by bytes. `step` until it returns false, then take `size` from `next`.
class Ranking {
 public:
  // It keeps `limit` members, one or more. With `sizes`, it ranks by Jaccard similarity: the sets
  // are one thing's features, and each candidate has a score there, the number of its own.
  Ranking(SetView candidates, std::vector<SetView> sets, size_t limit, Dictionary& dictionary,
          std::optional<SortedSetView> sizes = {});

  bool step();
  size_t size() const { return sorter_.size(); }
  // With its count or its similarity. The text lasts until the next call.
  ScoreSorter::Entry next();

 private:
  bool count_some();
  void enter(IdTally& batch, IdKind kind);
  uint32_t least_count(IdKind kind);
  double set_count() const { return static_cast<double>(tally_.sets().size() - 1); }
  SetView candidates() const { return tally_.sets().back(); }

  // The candidates are counted as one more set, so that those in no other are met too.
  Tally tally_;
  const Dictionary& dictionary_;
  std::optional<ScoreLookup> sizes_;
  ScoreSorter sorter_;  // by scores that are negated, so that ties still ascend
  bool is_counting_ = true;
  std::optional<uint64_t> resume_;  // in a batch that takes several steps
  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
