#pragma once

#include <array>
#include <vector>

#include "venn/core/algebra/quorum.h"
#include "venn/core/ids/container.h"

namespace venn {

// A counter for each id of one chunk. They are bit-sliced: each *plane* is a bitmap of one bit of
// every count, so a vector instruction adds or compares hundreds of them.
class ChunkCounters {
 public:
  // No count may pass `most`.
  explicit ChunkCounters(size_t most);

  // With fewer ids than this in a chunk, sorting them is quicker.
  size_t fewest_worthwhile() const { return 64 * depth_; }

  void reset(uint64_t start);
  // All must be of the chunk.
  void add(Ids ids, Containers containers);

  size_t count_of(uint64_t id) const;
  // It may be empty.
  Container select(Quorum quorum, Arena& arena) const;

 private:
  static constexpr size_t kAddedTogether = 4;

  const uint64_t* plane(size_t bit) const { return &planes_[bit * kBitmapWords]; }
  void increment(uint64_t id);
  const uint64_t* as_bitmap(const Container& container, size_t place);

  size_t depth_;
  uint64_t start_ = 0;
  std::vector<uint64_t> planes_;
  std::vector<uint64_t> spare_bitmaps_;
};

}  // namespace venn
