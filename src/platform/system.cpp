#include "venn/platform/system.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <string>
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

struct ProcessSize {
  size_t mapped = 0;
  size_t resident = 0;
  size_t from_files = 0;  // of the resident
};

ProcessSize process_size() {
  ProcessSize pages;
  std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident >> pages.from_files;
  const auto page = static_cast<size_t>(getpagesize());
  return {pages.mapped * page, pages.resident * page, pages.from_files * page};
}

#if defined(VENN_JEMALLOC)

void refresh_figures() {
  uint64_t epoch = 1;
  mallctl("epoch", nullptr, nullptr, &epoch, sizeof(epoch));
}

std::optional<size_t> arena_figure(const std::string& name) {
  size_t figure = 0;
  size_t size = sizeof(figure);
  const bool exists = mallctl(("stats.arenas.0." + name).c_str(), &figure, &size, nullptr, 0) == 0;
  return exists ? std::optional(figure) : std::nullopt;
}

// The bytes of the arena's free extents that are at least so long. They are "dirty" while they have
// their pages, and "retained" once they have only their addresses.
size_t in_free_extents(const std::string& state, size_t least) {
  size_t total = 0;
  for (size_t size_class = 0;; ++size_class) {
    const std::string extents = "extents." + std::to_string(size_class) + '.';
    const std::optional<size_t> count = arena_figure((extents + 'n').append(state));
    if (!count) return total;
    if (*count == 0) continue;
    const size_t bytes = arena_figure((extents + state).append("_bytes")).value_or(0);
    total += bytes / *count >= least ? bytes : 0;
  }
}

// A free extent is of use if it has `large` bytes.
size_t overhead_under(const MemoryCeiling& ceiling, size_t allocated, size_t large) {
  const ProcessSize size = process_size();
  const size_t taken = ceiling.limits_addresses ? size.mapped : size.resident - size.from_files;
  const size_t unallocated = taken - std::min(taken, allocated);
  if (unallocated < large) return unallocated;
  refresh_figures();
  const size_t of_use = in_free_extents("dirty", large) +
                        (ceiling.limits_addresses ? in_free_extents("retained", large) : 0);
  return unallocated - std::min(unallocated, of_use);
}

#endif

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

size_t AllocatorMeter::overhead() {
  if (*ever_allocated_ + *ever_freed_ >= next_measurement_) [[unlikely]]
    measure_overhead();
  return overhead_;
}

void AllocatorMeter::measure_overhead() {
  const size_t step = ceiling_.bytes / 128;
  next_measurement_ = *ever_allocated_ + *ever_freed_ + step;
  overhead_ = overhead_under(ceiling_, allocated(), step);
  if (overhead_ < ceiling_.bytes / 8 || allocated() + overhead_ < ceiling_.bytes / 8 * 7) return;
  // Small extents join up only as their pages are given back, which now cannot wait.
  mallctl("arena.0.purge", nullptr, nullptr, nullptr, 0);
  overhead_ = overhead_under(ceiling_, allocated(), step);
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
  refresh_figures();
  AllocatorPages pages;
  size_t size = sizeof(size_t);
  mallctl("stats.allocated", &pages.allocated, &size, nullptr, 0);
  mallctl("stats.active", &pages.active, &size, nullptr, 0);
  mallctl("stats.resident", &pages.resident, &size, nullptr, 0);
  return pages;
}

#else

AllocatorMeter::AllocatorMeter() = default;

// Only jemalloc tells which of its free memory it can use again.
size_t AllocatorMeter::overhead() { return overhead_; }
void AllocatorMeter::measure_overhead() {}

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

size_t AllocatorMeter::resident() { return process_size().resident; }

System::System()
    : random_(kernel_entropy<Random::Key>()), hasher_(Hasher::from(kernel_entropy<uint32_t>)) {}

}  // namespace venn
