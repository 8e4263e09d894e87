#pragma once

#include <cstdint>

#include "venn/core/ids/id_block.h"
#include "venn/core/memory.h"

namespace venn {

// The ids of some whole chunks: a sorted list of up to kMaxListed, or one chunk's bitmap.
// Either way it is at most 4 KiB, which bounds the work of any one change.
class IdLeaf {
 public:
  static constexpr size_t kMaxListed = kChunkWords;
  // Well below kMaxListed, so that a leaf does not flip back and forth.
  static constexpr size_t kMinDense = kMaxListed / 4;

  explicit IdLeaf(const IdBlock& block);

  size_t size() const { return size_; }
  bool is_dense() const { return dense_; }
  size_t memory_usage() const { return words_.bytes(); }
  IdBlock block() const {
    return dense_ ? IdBlock(words_.data(), start_, size_) : IdBlock({words_.data(), size_});
  }

  bool can_hold(uint64_t id) const { return !dense_ || chunk_start(id) == start_; }
  // `hint` is how far into the leaf's range the id lies, from 0 to 1. A wrong one only costs time.
  bool contains(uint64_t id, double hint) const;
  void prefetch(uint64_t id, double hint) const;
  uint64_t at(size_t rank) const;

  // The leaf must be able to hold the id. A list may pass kMaxListed: its table then splits it.
  bool insert(uint64_t id, double hint);
  bool erase(uint64_t id, double hint);
  // Adds ids that are greater than all of this list's.
  void extend(const IdBlock& block);
  // The list must lie within one chunk.
  void make_dense();

 private:
  std::span<const uint64_t> ids_near(double hint) const;
  size_t rank_of(uint64_t id, double hint) const;
  Buffer<uint64_t> words_;
  uint64_t start_ = 0;  // of the chunk, when dense
  uint32_t size_ = 0;
  bool dense_ = false;
};

}  // namespace venn
