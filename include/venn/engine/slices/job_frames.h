#pragma once

#include <cstddef>

namespace venn {

// Memory for coroutines. A frame that holds working memory is too large for the allocator's cache,
// and slow to get, so one such frame is kept for the next job.
void* allocate_frame(size_t bytes);
void free_frame(void* frame, size_t bytes);

}  // namespace venn
