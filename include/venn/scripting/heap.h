#pragma once

#include <array>
#include <cstddef>

namespace venn::scripting {

// Lua's memory. It comes straight from the system, because what `malloc` gives out counts as data:
// a script's garbage would evict keys. Blocks have no header, since Lua says how large each is.
class Heap {
 public:
  Heap() = default;
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  // Every block must have been freed.
  ~Heap();

  // Allocates from a size of 0, and frees to one. Null, and no change, if the system refuses.
  void* resize(void* block, size_t old_size, size_t new_size);
  // The address space that it holds.
  size_t mapped() const { return mapped_; }

 private:
  struct Slab;

  void* allocate(size_t size);
  void free(void* block, size_t size);
  Slab* new_slab(size_t block_size);
  void retire(Slab* slab);
  void* map(size_t size);
  void unmap(void* start, size_t size);

  // For each class of size, a list of the slabs that have room.
  std::array<Slab*, 48> open_{};
  // Empty slabs, kept so that each round of the collector does not fault their pages in again.
  std::array<Slab*, 8> spares_{};
  size_t spare_count_ = 0;
  size_t mapped_ = 0;
};

}  // namespace venn::scripting
