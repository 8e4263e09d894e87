#include "venn/core/memory.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include <malloc.h>

namespace venn {

void* reallocate(void* block, size_t bytes) {
  void* moved = std::realloc(block, std::max<size_t>(bytes, 1));
  if (moved == nullptr) throw std::bad_alloc();
  return moved;
}

void deallocate(void* block) { std::free(block); }

size_t allocated_size(const void* block) { return malloc_usable_size(const_cast<void*>(block)); }

}  // namespace venn
