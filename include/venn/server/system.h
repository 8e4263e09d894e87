#pragma once

#include "venn/db/environment.h"

namespace venn {

class SystemClock final : public Clock {
 public:
  int64_t unix_microseconds() override;
  int64_t steady_nanoseconds() override;
};

// Asks the allocator that the server was built with. It must be used from the loop's thread.
class AllocatorMeter final : public MemoryMeter {
 public:
  AllocatorMeter();

  size_t allocated() override;
  size_t resident() override;
  std::string_view allocator() const override;

 private:
  [[maybe_unused]] const uint64_t* ever_allocated_ = nullptr;
  [[maybe_unused]] const uint64_t* ever_freed_ = nullptr;
};

// The real world, with a seed and a hash secret from the kernel.
class System {
 public:
  System();

  Environment environment() { return {clock_, memory_, random_, hasher_}; }

 private:
  SystemClock clock_;
  AllocatorMeter memory_;
  Random random_;
  Hasher hasher_;
};

}  // namespace venn
