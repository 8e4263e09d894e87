#include "venn/core/hll/registers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "venn/core/bytes.h"
#include "venn/core/vectors/kernels.h"

namespace venn::hll {
namespace {

constexpr unsigned kValueBits = 64 - kIndexBits;

// MurmurHash64A with Redis's seed, so that both put an element in the same register.
uint64_t murmur(std::string_view text) {
  constexpr uint64_t kFactor = 0xc6a4a7935bd1e995;
  const auto fold = [](uint64_t word) { return word ^ (word >> 47); };
  uint64_t hash = 0xadc83b19 ^ (text.size() * kFactor);
  for (; text.size() >= 8; text.remove_prefix(8)) {
    hash = (hash ^ (fold(load<uint64_t>(text.data()) * kFactor) * kFactor)) * kFactor;
  }
  for (size_t i = 0; i < text.size(); ++i) hash ^= uint64_t{load<uint8_t>(&text[i])} << (8 * i);
  if (!text.empty()) hash *= kFactor;
  return fold(fold(hash) * kFactor);
}

// The two series of Ertl's estimator (arXiv 1702.01284), summed until they stop changing.
double sigma(double x) {
  if (x == 1) return std::numeric_limits<double>::infinity();
  double sum = x;
  double weight = 1;
  for (double previous = -1; sum != previous; weight *= 2) {
    previous = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

double tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  double weight = 0.5;
  for (double previous = -1; sum != previous; weight /= 2) {
    previous = sum;
    x = std::sqrt(x);
    sum -= (1 - x) * (1 - x) * weight;
  }
  return sum / 3;
}

}  // namespace

Observation observe(std::string_view element) {
  const uint64_t hash = murmur(element);
  const int zeros = std::countr_zero((hash >> kIndexBits) | (uint64_t{1} << kValueBits));
  return {hash % kRegisterCount, static_cast<uint8_t>(zeros + 1)};
}

bool raise_dense(char* dense, Observation observation) {
  // Two bytes cover any register. The last one is read with the byte before it, not after.
  const size_t byte = std::min(observation.index * 6 / 8, kDenseSize - 2);
  const size_t shift = (observation.index * 6) - (byte * 8);
  const unsigned pair = load<uint16_t>(dense + byte);
  if (((pair >> shift) & 63U) >= observation.value) return false;
  store(dense + byte,
        static_cast<uint16_t>((pair & ~(63U << shift)) | (unsigned{observation.value} << shift)));
  return true;
}

void Registers::merge_dense(const char* dense) {
  vector_kernels().raise_planes(
      reinterpret_cast<const uint8_t*>(dense), kRegisterCount / 4,
      {planes_[0].data(), planes_[1].data(), planes_[2].data(), planes_[3].data()});
}

void Registers::write_dense(char* dense) const {
  vector_kernels().pack_planes(
      reinterpret_cast<uint8_t*>(dense), kRegisterCount / 4,
      {planes_[0].data(), planes_[1].data(), planes_[2].data(), planes_[3].data()});
}

uint64_t Registers::estimate() const {
  // Neighbouring registers are often equal. Separate tallies keep their increments independent.
  std::array<std::array<uint32_t, 64>, 4> tallies{};
  for (size_t i = 0; i < kRegisterCount / 4; ++i) {
    for (size_t plane = 0; plane < 4; ++plane) ++tallies[plane][planes_[plane][i]];
  }
  const auto with_value = [&](size_t value) -> double {
    return tallies[0][value] + tallies[1][value] + tallies[2][value] + tallies[3][value];
  };

  constexpr double kCount = kRegisterCount;
  double sum = kCount * tau((kCount - with_value(kValueBits + 1)) / kCount);
  for (size_t value = kValueBits; value > 0; --value) sum = (sum + with_value(value)) / 2;
  sum += kCount * sigma(with_value(0) / kCount);
  const double count = std::round(std::numbers::log2e / 2 * kCount * kCount / sum);
  // Registers written by hand can claim any number of elements, even infinitely many.
  return count < 0x1p63 ? static_cast<uint64_t>(count) : uint64_t{INT64_MAX};
}

}  // namespace venn::hll
