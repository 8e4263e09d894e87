#include "venn/platform/system.h"

#include <chrono>
#include <cstdint>
#include <fstream>
#include <system_error>

#include <malloc.h>
#include <unistd.h>

#if defined(VENN_JEMALLOC)
#include <jemalloc/jemalloc.h>

// Freed pages go back to the system within a second, on another thread even for a huge block.
// Large blocks get no place in the thread's cache, where segments of many sizes would sit unused.
// The pages of a freed set join into one long run, which must still serve the next set's segments.
const char* malloc_conf =
    "narenas:1,dirty_decay_ms:1000,oversize_threshold:0,tcache_max:1024,"
    "lg_extent_max_active_fit:64";
#elif defined(VENN_SANITIZE)
extern "C" size_t __sanitizer_get_current_allocated_bytes();  // NOLINT: the runtime's own name
#endif

namespace venn {
namespace {

template <typename Bits>
Bits kernel_entropy() {
  Bits bits{};
  if (getentropy(&bits, sizeof(bits)) != 0)
    throw std::system_error(errno, std::generic_category(), "getentropy");
  return bits;
}

}  // namespace

int64_t SystemClock::unix_microseconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return (now / std::chrono::microseconds(1)) + lead_microseconds();
}

int64_t SystemClock::steady_nanoseconds() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

#if defined(VENN_JEMALLOC)

AllocatorMeter::AllocatorMeter() {
  // Set here and not in malloc_conf, because the thread would not survive daemonizing.
  bool purges_in_background = true;
  mallctl("background_thread", nullptr, nullptr, &purges_in_background, sizeof(bool));
  // The first arena ignores malloc_conf's threshold, and would purge a huge block inside `free`.
  size_t never = SIZE_MAX;
  mallctl("arena.0.oversize_threshold", nullptr, nullptr, &never, sizeof(never));
  size_t size = sizeof(ever_allocated_);
  mallctl("thread.allocatedp", static_cast<void*>(&ever_allocated_), &size, nullptr, 0);
  mallctl("thread.deallocatedp", static_cast<void*>(&ever_freed_), &size, nullptr, 0);
}

size_t AllocatorMeter::allocated() {
  return *ever_allocated_ - *ever_freed_ + on_other_threads_.load(std::memory_order_relaxed);
}

void AllocatorMeter::report_thread(uint64_t& reported) {
  uint64_t allocated = 0;
  uint64_t freed = 0;
  size_t size = sizeof(allocated);
  mallctl("thread.allocated", &allocated, &size, nullptr, 0);
  mallctl("thread.deallocated", &freed, &size, nullptr, 0);
  on_other_threads_ += allocated - freed - reported;
  reported = allocated - freed;
}

std::string_view AllocatorMeter::allocator() const { return "jemalloc"; }

std::optional<AllocatorPages> AllocatorMeter::pages() {
  uint64_t refresh = 1;
  mallctl("epoch", nullptr, nullptr, &refresh, sizeof(refresh));
  AllocatorPages pages;
  size_t size = sizeof(size_t);
  mallctl("stats.allocated", &pages.allocated, &size, nullptr, 0);
  mallctl("stats.active", &pages.active, &size, nullptr, 0);
  mallctl("stats.resident", &pages.resident, &size, nullptr, 0);
  return pages;
}

#else

AllocatorMeter::AllocatorMeter() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): these count all threads
void AllocatorMeter::report_thread(uint64_t& /*reported*/) {}

size_t AllocatorMeter::allocated() {
#if defined(VENN_SANITIZE)
  return __sanitizer_get_current_allocated_bytes();
#else
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#endif
}

std::string_view AllocatorMeter::allocator() const { return "libc"; }

std::optional<AllocatorPages> AllocatorMeter::pages() { return {}; }

#endif

size_t AllocatorMeter::resident() {
  size_t virtual_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  return resident_pages * static_cast<size_t>(getpagesize());
}

System::System()
    : random_(kernel_entropy<Random::Key>()), hasher_(Hasher::from(kernel_entropy<uint32_t>)) {}

}  // namespace venn
