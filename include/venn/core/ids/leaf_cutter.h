#pragma once

#include <vector>

#include "venn/core/ids/id_leaf.h"

namespace venn {

// Cuts ids into leaves, giving each chunk and each leaf the form that suits it. A leaf that the ids
// came from whole is shared, not copied.
class LeafCutter {
 public:
  using Leaves = std::pmr::vector<Shared<IdLeaf>>;

  LeafCutter(size_t max_load, size_t bitmap_floor)
      : max_load_(max_load), bitmap_floor_(bitmap_floor) {}

  void cut(const IdBlock& block);
  Leaves& leaves() { return leaves_; }
  Arena& arena() { return arena_; }

 private:
  void cut_list(Ids ids);
  void cut_containers(Containers containers);
  void make_leaf(Containers group);

  size_t max_load_;
  size_t bitmap_floor_;
  WorkingMemory memory_;
  Arena arena_ = memory_.arena();
  Leaves leaves_{&memory_.resource()};
};

}  // namespace venn
