#include "venn/engine/slices/job_frames.h"

#include <new>
#include <utility>

namespace venn {
namespace {

constexpr size_t kLargestCachedByAllocator = 1024;
#if defined(VENN_SANITIZE)
constexpr size_t kKeptFrameBytes = 0;  // reuse would hide a use after free
#else
constexpr size_t kKeptFrameBytes = 5120;
#endif

thread_local void* kept_frame = nullptr;

bool is_worth_keeping(size_t bytes) {
  return bytes > kLargestCachedByAllocator && bytes <= kKeptFrameBytes;
}

}  // namespace

void* allocate_frame(size_t bytes) {
  if (!is_worth_keeping(bytes)) return ::operator new(bytes);
  return kept_frame != nullptr ? std::exchange(kept_frame, nullptr)
                               : ::operator new(kKeptFrameBytes);
}

void free_frame(void* frame, size_t bytes) {
  if (is_worth_keeping(bytes) && kept_frame == nullptr) {
    kept_frame = frame;
  } else {
    ::operator delete(frame);
  }
}

}  // namespace venn
