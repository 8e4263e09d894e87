#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "venn/core/ids/id_leaf.h"
#include "venn/core/random.h"
#include "venn/core/weight_tree.h"

namespace venn {

// The integer members of a hashtable set, in numeric order: a sorted directory of leaves.
// Ids that lie close together cost a bit each, and scattered ones eight bytes.
// No leaf is empty, and no chunk is shared by two leaves.
class IdTable {
 public:
  IdTable() = default;
  IdTable(const IdTable& other) : starts_(other.starts_), size_(other.size_) {
    for (const auto& leaf : other.leaves_)
      leaves_.push_back(std::make_unique<IdLeaf>(leaf->block()));
  }
  IdTable(IdTable&&) noexcept = default;
  IdTable& operator=(IdTable&&) noexcept = default;

  size_t size() const { return size_; }
  size_t memory_usage() const;

  bool contains(uint64_t id) const;
  void prefetch(uint64_t id) const;
  bool insert(uint64_t id);
  bool erase(uint64_t id);
  uint64_t pick(Random& random) const;

  // Adds ids from chunks beyond all that the table has.
  void append(const IdBlock& block);

  // The last leaf that starts at or before `id`, or else the first.
  size_t leaf_for(uint64_t id) const { return std::max<size_t>(ids_through(starts_, id), 1) - 1; }
  size_t leaf_count() const { return leaves_.size(); }
  IdBlock leaf(size_t index) const { return leaves_[index]->block(); }
  // The greatest id that could belong to a leaf.
  uint64_t leaf_limit(size_t index) const {
    return index + 1 < starts_.size() ? starts_[index + 1] - 1 : UINT64_MAX;
  }

  // Visits ids from `first` on, until `visit` returns false. True if it reached the end.
  template <typename Visit>
  bool visit_from(uint64_t first, Visit&& visit) const {
    for (size_t index = leaf_for(first); index < leaves_.size(); ++index) {
      if (!leaf(index).visit_from(first, visit)) return false;
    }
    return true;
  }

  // Frees a few leaves. False when none was left. No lookup may follow.
  bool dismantle_some();

 private:
  double hint(size_t index, uint64_t id) const;
  void add_leaf(size_t index, const IdBlock& block);
  void remove_leaf(size_t index);
  void split(size_t index);
  void merge_with_next(size_t index);

  std::vector<uint64_t> starts_;  // each a chunk's start, at or below its leaf's least id
  std::vector<std::unique_ptr<IdLeaf>> leaves_;
  size_t size_ = 0;
  mutable WeightTree weights_;
};

}  // namespace venn
