#pragma once

#include <utility>

#include "venn/core/ids/id_directory.h"
#include "venn/core/random.h"

namespace venn {

// One half of a hashtable set, in numeric order. No leaf is empty, and no chunk is
// divided between two. A copy takes constant time, and is never disturbed by writes to the other.
class IdTable {
 public:
  IdTable() = default;
  // Its leaves are counted there.
  explicit IdTable(RefCounts& counts) : counts_(&counts) {}
  // From pieces that were stored. The leaves must be counted in `counts` already.
  IdTable(IdDirectory::Entry root, size_t leaf_bytes, RefCounts* counts)
      : directory_(std::move(root.child)),
        size_(root.size),
        leaf_bytes_(leaf_bytes),
        counts_(counts) {}
  IdTable(const IdTable&) = default;
  IdTable(IdTable&& other) noexcept { *this = std::move(other); }
  IdTable& operator=(const IdTable&) = default;
  IdTable& operator=(IdTable&& other) noexcept {
    directory_ = std::move(other.directory_);
    size_ = std::exchange(other.size_, 0);
    leaf_bytes_ = std::exchange(other.leaf_bytes_, 0);
    counts_ = other.counts_;
    return *this;
  }

  size_t size() const { return size_; }
  // Shared pieces count in full.
  size_t memory_usage() const { return leaf_bytes_ + directory_.memory_usage(); }
  const IdDirectory& directory() const { return directory_; }

  bool contains(uint64_t id) const {
    return size_ != 0 && directory_.leaf_for(id).locate(id).found;
  }
  void prefetch(uint64_t id) const {
    if (size_ != 0) directory_.leaf_for(id).prefetch(id);
  }
  bool insert(uint64_t id);
  bool erase(uint64_t id);
  // Exactly uniform. The table must not be empty.
  uint64_t pick(Random& random) const {
    const auto [leaf, rank] = directory_.leaf_at(random.below(size_));
    return leaf.pick(rank, random);
  }

  // In any order, and with repeats. It sorts them in place.
  void insert_all(std::span<uint64_t> ids);
  // Adds ids that are above all that the table has.
  void append(const IdBlock& block);

  // Visits ids from `first` on, until `visit` returns false. True if it reached the end.
  template <typename Visit>
  bool visit_from(uint64_t first, Visit&& visit) const {
    if (size_ == 0) return true;
    do {
      const IdDirectory::Place place = directory_.find(first);
      if (!(*place.leaf)->visit_from(first, visit)) return false;
      first = place.last + 1;
    } while (first != 0);
    return true;
  }

  // Frees a few leaves, of those that no copy holds. False when none was left. No lookup may
  // follow.
  bool dismantle_some() { return directory_.dismantle_some(); }

 private:
  using Leaf = Shared<IdLeaf>;
  using Place = IdDirectory::Place;

  Leaf make_leaf(uint64_t id) const;
  void merge_into_chunk(Ids ids);
  void insert_beside(const Place& place, uint64_t id);
  void add_leaf(uint64_t start, Leaf leaf);
  void remove_leaf(uint64_t id);
  Leaf replace_leaf(uint64_t id, std::span<const Leaf> leaves);
  void rebuild_leaf(uint64_t id, std::span<Leaf> leaves);
  void take_references(Leaf leaf) const;
  void recut(uint64_t id);
  void merge_around(uint64_t id);
  void merge_with_previous(uint64_t id);
  void join(const IdLeaf& lower, Leaf upper);

  IdDirectory directory_;
  size_t size_ = 0;
  size_t leaf_bytes_ = 0;
  RefCounts* counts_ = nullptr;
};

}  // namespace venn
