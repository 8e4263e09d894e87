#pragma once

#include <atomic>
#include <functional>

#include "venn/platform/environment.h"
#include "venn/platform/memory_ceiling.h"

namespace venn {

class SystemClock final : public Clock {
 public:
  int64_t unix_microseconds() override;
  int64_t steady_nanoseconds() override;
};

// Asks the allocator that the server was built with. It must be used from the loop's thread, except
// for `report_thread`.
class AllocatorMeter final : public MemoryMeter {
 public:
  AllocatorMeter();

  size_t allocated() override;
  size_t overhead() override;
  void measure_overhead() override;
  size_t resident() override;
  MemoryCeiling ceiling() const override { return ceiling_; }
  std::string_view allocator() const override;
  std::optional<AllocatorPages> pages() override;
  // Counts another thread's part, since one thread may free what another allocated. `reported` is
  // what has been counted of the calling thread so far.
  void report_thread(uint64_t& reported);

 private:
  MemoryCeiling ceiling_ = find_memory_ceiling();
  [[maybe_unused]] const uint64_t* ever_allocated_ = nullptr;
  [[maybe_unused]] const uint64_t* ever_freed_ = nullptr;
  [[maybe_unused]] std::atomic<uint64_t> on_other_threads_ = 0;
  size_t overhead_ = 0;
  [[maybe_unused]] uint64_t next_measurement_ = 0;  // in bytes ever allocated or freed
};

// The real world, with a seed and a hash secret from the kernel.
class System {
 public:
  System();

  Environment environment() { return {clock_, memory_, random_, hasher_, dictionary_}; }
  // For one other thread to call after it has allocated or freed.
  std::function<void()> thread_reporter() {
    return [this, reported = uint64_t{0}]() mutable { memory_.report_thread(reported); };
  }

 private:
  SystemClock clock_;
  AllocatorMeter memory_;
  Random random_;
  Hasher hasher_;
  Dictionary dictionary_{hasher_};
};

}  // namespace venn
