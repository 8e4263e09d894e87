#pragma once

#include <functional>
#include <memory>
#include <string>

#include "venn/config/log.h"
#include "venn/platform/environment.h"

namespace venn::test {

// Time passes only when a test says so, or by `tick` nanoseconds at each look at the steady clock.
class FakeClock : public Clock {
 public:
  int64_t unix_microseconds() override {
    return kStartMicroseconds + (nanoseconds_ / 1000) + lead_microseconds();
  }
  int64_t steady_nanoseconds() override { return nanoseconds_ += tick; }
  void advance_milliseconds(int64_t count) { nanoseconds_ += count * 1'000'000; }

  int64_t tick = 0;

 private:
  static constexpr int64_t kStartMicroseconds = 1'800'000'000'000'000;
  int64_t nanoseconds_ = 0;
};

class FakeMemory : public MemoryMeter {
 public:
  size_t allocated() override { return measure(); }
  size_t resident() override { return measure(); }
  MemoryCeiling ceiling() const override { return {most, "test"}; }
  std::string_view allocator() const override { return "fake"; }

  size_t most = size_t{1} << 50;
  std::function<size_t()> measure = [] { return size_t{1}; };
};

class RecordingLog : public Log {
 public:
  void write(LogLevel /*level*/, std::string_view message) override {
    text.append(message).append("\n");
  }

  std::string text;
};

// Everything outside the program, seeded and under a test's control.
struct World {
  explicit World(uint64_t seed = 1) : random(seed), hasher(Hasher::from(random)) {}

  Environment environment() { return {clock, memory, random, hasher, dictionary()}; }
  // Made at first use, so that a world can be moved until then.
  Dictionary& dictionary() {
    if (!dictionary_) dictionary_ = std::make_unique<Dictionary>(hasher);
    return *dictionary_;
  }

  FakeClock clock;
  FakeMemory memory;
  Random random;
  Hasher hasher;

  RecordingLog log;

 private:
  std::unique_ptr<Dictionary> dictionary_;
};

}  // namespace venn::test
