#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "venn/core/ids/container.h"
#include "venn/core/memory.h"

namespace venn {

// A reference count for each of some small, dense ids. The counts are bit-sliced: a chunk has a
// *plane* for each bit of its highest count, so a whole container is counted by a few vector
// instructions for every 256 ids, and a count that never passes 1 takes one bit.
//
// A *word* is the 64 ids that differ only in their low six bits. A word in which a count has
// fallen to zero is a *suspect*, until its owner takes it and sees what is still unheld.
class RefCounts {
 public:
  void retain(uint64_t id) { add(chunk_to_raise(id, 1), low_of(id) / 64, bit_of(id)); }
  void release(uint64_t id) {
    subtract(id / kChunkSize, low_of(id) / 64, bit_of(id));
    note_released(id / kChunkSize, 1);
  }
  void retain(const Container& ids);
  void release(const Container& ids);

  size_t count_of(uint64_t id) const;
  // A bit for each id of the word whose count is not zero.
  uint64_t held_in(size_t word) const;
  size_t suspects() const { return suspect_count_; }
  // There must be one.
  size_t take_suspect();

  size_t memory_usage() const { return plane_bytes_ + (chunks_.capacity() * sizeof(Chunk)); }
  void prefetch(uint64_t id) const {
    const std::vector<uint64_t>& planes = chunks_[id / kChunkSize].planes;
    if (!planes.empty()) venn::prefetch(&planes[low_of(id) / 64]);
  }

 private:
  struct Chunk {
    std::vector<uint64_t> planes;  // back to back, the lowest first
    size_t references = 0;
    std::array<uint64_t, kBitmapWords / 64> suspects{};  // a bit for each word
    bool is_queued = false;
  };

  static uint64_t bit_of(uint64_t id) { return uint64_t{1} << (id % 64); }

  Chunk& chunk_to_raise(uint64_t id, size_t references) {
    if (id / kChunkSize >= chunks_.size()) chunks_.resize((id / kChunkSize) + 1);
    Chunk& chunk = chunks_[id / kChunkSize];
    chunk.references += references;
    return chunk;
  }
  void add(Chunk& chunk, size_t word, uint64_t carry) {
    for (size_t at = word; carry != 0; at += kBitmapWords) {
      if (at >= chunk.planes.size()) [[unlikely]]
        add_plane(chunk);
      carry &= std::exchange(chunk.planes[at], chunk.planes[at] ^ carry);
    }
  }
  uint64_t* add_plane(Chunk& chunk);
  void subtract(size_t chunk, size_t word, uint64_t borrow);
  void note_suspect(size_t chunk, size_t word);
  void note_released(size_t chunk, size_t references);

  std::vector<Chunk> chunks_;
  std::vector<uint32_t> queue_;  // the chunks that have suspects
  size_t suspect_count_ = 0;
  size_t plane_bytes_ = 0;
};

}  // namespace venn
