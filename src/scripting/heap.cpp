#include "venn/scripting/heap.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include <sys/mman.h>

namespace venn::scripting {
namespace {

constexpr size_t kSlabSize = size_t{1} << 20;
// Each larger block is a mapping of its own.
constexpr size_t kMaxSlabBlock = kSlabSize / 8;

struct SizeClass {
  size_t index;
  size_t block_size;
};

// Steps of 16 bytes up to 128, and then four to each doubling.
SizeClass class_of(size_t size) {
  const size_t doublings = static_cast<size_t>(std::bit_width((size - 1) | 127)) - 7;
  const size_t steps = (size - 1) >> (doublings + 4);
  return {(4 * doublings) + steps, (steps + 1) << (doublings + 4)};
}

}  // namespace

// Begins a megabyte of blocks of one size, which is aligned so that a block can find it.
struct alignas(16) Heap::Slab {
  size_t block_size;
  size_t untouched = sizeof(Slab);  // the offset from which no block has been given out yet
  size_t in_use = 0;
  void* freed = nullptr;  // each of these blocks points to the next
  Slab* next = nullptr;
  Slab** link = nullptr;  // what points to it in its list

  static Slab* of(void* block) {
    const size_t offset = reinterpret_cast<uintptr_t>(block) % kSlabSize;
    return reinterpret_cast<Slab*>(static_cast<char*>(block) - offset);
  }

  bool is_full() const { return freed == nullptr && untouched + block_size > kSlabSize; }

  void* take() {
    ++in_use;
    if (freed != nullptr) return std::exchange(freed, *static_cast<void**>(freed));
    return reinterpret_cast<char*>(this) + std::exchange(untouched, untouched + block_size);
  }

  void put_back(void* block) {
    --in_use;
    *static_cast<void**>(block) = std::exchange(freed, block);
  }

  void join(Slab*& list) {
    link = &list;
    next = std::exchange(list, this);
    if (next != nullptr) next->link = &next;
  }

  void leave() const {
    *link = next;
    if (next != nullptr) next->link = link;
  }
};

Heap::~Heap() {
  for (Slab* slab : std::span(spares_).first(spare_count_)) unmap(slab, kSlabSize);
}

void* Heap::resize(void* block, size_t old_size, size_t new_size) {
  if (old_size == 0) return new_size == 0 ? nullptr : allocate(new_size);
  if (std::min(old_size, new_size) > kMaxSlabBlock) {
    void* const moved = mremap(block, old_size, new_size, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) return nullptr;
    mapped_ += new_size - old_size;
    return moved;
  }
  void* moved = nullptr;
  if (new_size != 0) {
    if (class_of(old_size).index == class_of(new_size).index) return block;
    moved = allocate(new_size);
    if (moved == nullptr) return nullptr;
    std::memcpy(moved, block, std::min(old_size, new_size));
  }
  free(block, old_size);
  return moved;
}

void* Heap::allocate(size_t size) {
  if (size > kMaxSlabBlock) return map(size);
  const auto [index, block_size] = class_of(size);
  Slab* slab = open_[index];
  if (slab == nullptr) {
    slab = new_slab(block_size);
    if (slab == nullptr) return nullptr;
    slab->join(open_[index]);
  }
  void* const block = slab->take();
  if (slab->is_full()) slab->leave();
  return block;
}

void Heap::free(void* block, size_t size) {
  if (size > kMaxSlabBlock) {
    unmap(block, size);
    return;
  }
  Slab* const slab = Slab::of(block);
  if (slab->is_full()) slab->join(open_[class_of(size).index]);
  slab->put_back(block);
  if (slab->in_use == 0) retire(slab);
}

Heap::Slab* Heap::new_slab(size_t block_size) {
  if (spare_count_ > 0) return new (spares_[--spare_count_]) Slab{block_size};
  // Twice the size has an aligned slab within it.
  auto* const start = static_cast<char*>(map(2 * kSlabSize));
  if (start == nullptr) return nullptr;
  const size_t before = -reinterpret_cast<uintptr_t>(start) % kSlabSize;
  if (before != 0) unmap(start, before);
  unmap(start + before + kSlabSize, kSlabSize - before);
  // Most slabs use only their first few pages.
  madvise(start + before, kSlabSize, MADV_NOHUGEPAGE);
  return new (start + before) Slab{block_size};
}

void Heap::retire(Slab* slab) {
  slab->leave();
  if (spare_count_ < spares_.size()) {
    spares_[spare_count_++] = slab;
  } else {
    unmap(slab, kSlabSize);
  }
}

void* Heap::map(size_t size) {
  void* const start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  mapped_ += size;
  return start;
}

void Heap::unmap(void* start, size_t size) {
  munmap(start, size);
  mapped_ -= size;
}

}  // namespace venn::scripting
