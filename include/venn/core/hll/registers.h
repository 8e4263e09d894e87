#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace venn::hll {

inline constexpr unsigned kIndexBits = 14;
inline constexpr size_t kRegisterCount = size_t{1} << kIndexBits;
inline constexpr size_t kHeaderSize = 16;
inline constexpr size_t kDenseSize = kRegisterCount * 6 / 8;

class Corrupt : public std::runtime_error {
 public:
  Corrupt() : std::runtime_error("INVALIDOBJ Corrupted HLL object detected") {}
};

// What one element asks of a counter: that this register be at least this value.
struct Observation {
  size_t index;
  uint8_t value;
};

Observation observe(std::string_view element);

// Dense registers are 6 bits each, low bit first. True if the register rose.
bool raise_dense(char* dense, Observation observation);

// Unpacked registers, in which counters are merged and estimated.
class Registers {
 public:
  uint8_t operator[](size_t index) const { return planes_[index % 4][index / 4]; }

  void raise(Observation observation) {
    uint8_t& held = planes_[observation.index % 4][observation.index / 4];
    held = std::max(held, observation.value);
  }
  void merge_dense(const char* dense);
  void write_dense(char* dense) const;
  uint64_t estimate() const;

  bool operator==(const Registers&) const = default;

 private:
  // Three dense bytes hold four registers. A plane for each of the four lets a merge vectorise.
  std::array<std::array<uint8_t, kRegisterCount / 4>, 4> planes_{};
};

}  // namespace venn::hll
