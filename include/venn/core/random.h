#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace venn {

__extension__ using Uint128 = unsigned __int128;

// The xoshiro256** generator: statistically strong and fast, but not cryptographic.
class Random {
 public:
  using State = std::array<uint64_t, 4>;

  explicit Random(const State& state) : state_(state) {}

  // A repeatable stream, spread from one word by SplitMix64.
  explicit Random(uint64_t seed) {
    for (uint64_t& word : state_) {
      seed += 0x9e3779b97f4a7c15;
      word = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9;
      word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
      word ^= word >> 31;
    }
  }

  uint64_t operator()() {
    auto& [a, b, c, d] = state_;
    const uint64_t result = std::rotl(b * 5, 7) * 9;
    const uint64_t carried = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= carried;
    d = std::rotl(d, 45);
    return result;
  }

  // Exactly uniform in [0, bound): the few products that would favour some results are redrawn.
  uint64_t below(uint64_t bound) {
    for (;;) {
      const Uint128 product = Uint128{(*this)()} * bound;
      const auto fraction = static_cast<uint64_t>(product);
      if (fraction >= bound || fraction >= -bound % bound)
        return static_cast<uint64_t>(product >> 64);
    }
  }

 private:
  State state_{};
};

}  // namespace venn
