#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "venn/core/hasher.h"
#include "venn/core/random.h"
#include "venn/core/strings/dictionary.h"

namespace venn {

class Clock {
 public:
  virtual ~Clock() = default;
  virtual int64_t unix_microseconds() = 0;
  // For durations: it never goes back.
  virtual int64_t steady_nanoseconds() = 0;

  int64_t unix_milliseconds() { return unix_microseconds() / 1000; }
  int64_t unix_seconds() { return unix_microseconds() / 1'000'000; }
  int64_t steady_milliseconds() { return steady_nanoseconds() / 1'000'000; }

  // For users' tests. It moves Unix time alone, so deadlines come and no connection times out.
  void advance_unix_time(int64_t milliseconds) { lead_microseconds_ += milliseconds * 1000; }

 protected:
  // How far Unix time has been advanced.
  int64_t lead_microseconds() const { return lead_microseconds_; }

 private:
  int64_t lead_microseconds_ = 0;
};

// The allocator's own account, in bytes. Each includes the one before.
struct AllocatorPages {
  size_t allocated = 0;
  size_t active = 0;  // the pages that hold that
  size_t resident = 0;
};

// The most memory that the process can have, and what says so.
struct MemoryCeiling {
  size_t bytes;
  std::string_view source;
  bool limits_addresses = false;  // so that pages count even while they are unused
};

class MemoryMeter {
 public:
  virtual ~MemoryMeter() = default;
  // Cheap enough to ask before every command.
  virtual size_t allocated() = 0;
  // What else counts against the ceiling, and could not be handed out as a large block: the
  // program, and the gaps among allocations. It is as cheap, since it is measured again only when
  // much has been allocated or freed, or on request.
  virtual size_t overhead() { return 0; }
  virtual void measure_overhead() {}
  virtual size_t resident() = 0;
  virtual MemoryCeiling ceiling() const = 0;
  virtual std::string_view allocator() const = 0;
  // Nothing if the allocator keeps no such account.
  virtual std::optional<AllocatorPages> pages() { return {}; }
};

// What the data takes from the world outside, and tests replace.
struct Environment {
  Clock& clock;
  MemoryMeter& memory;
  Random& random;
  const Hasher& hasher;
  // One for the process, so that a set can pass from any keyspace to any other.
  Dictionary& dictionary;
};

}  // namespace venn
