#pragma once

#include <array>
#include <optional>
#include <span>

#include "venn/core/set/sorted/sorted_set.h"

// Reading a sorted set's scores by id, many at a time.
namespace venn {

// Goes through the leaves of one half of a column, which must have some.
class ColumnCursor {
 public:
  using Scores = Column<double>;

  explicit ColumnCursor(const Scores::Half& half) : half_(half), current_(locate(0)) {}

  const Scores::Leaf& leaf() const { return current_.leaves.leaf(); }
  // The greatest id that belongs to that leaf.
  uint64_t last() const { return current_.last; }

  void seek(uint64_t id);
  // The scores that come next in the order of their ids: up to `most`, and at least one.
  std::span<const double> take(size_t most);

 private:
  struct Place {
    bool exists() const { return leaves.size() != 0; }
    bool has(uint64_t id) const { return exists() && id >= first && id <= last; }

    Scores::Half::Neighbours leaves;  // the first is its own
    uint64_t first = 0;
    uint64_t last = UINT64_MAX;
  };

  Place locate(uint64_t id) const;
  Place after(const Place& place) const;
  void advance();

  const Scores::Half& half_;
  Place current_;
  // While it goes from leaf to leaf, the next two, which are on their way into cache.
  std::array<Place, 2> ahead_;
  size_t taken_ = 0;  // of the current leaf
};

// Finds the scores of lists of ids, in a sorted set of either encoding.
class ScoreLookup {
 public:
  static constexpr size_t kMostIds = 256;

  ScoreLookup(SortedSetView set, const Dictionary& dictionary)
      : set_(set), dictionary_(dictionary) {}

  // NaN for an id that the set lacks. They last until the next call.
  std::span<const double> find(IdKind kind, Ids ids);

 private:
  void find_in(const ColumnCursor::Scores::Half& half, IdKind kind, Ids ids);
  void find_by_text(IdKind kind, Ids ids);

  SortedSetView set_;
  const Dictionary& dictionary_;
  std::array<std::optional<ColumnCursor>, 2> cursors_;
  std::array<double, kMostIds> scores_;
};

}  // namespace venn
