#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace venn {

__extension__ using Uint128 = unsigned __int128;

// A cryptographic generator: ChaCha8, a buffer at a time. Each buffer's last words are the next
// one's key, and are never given out. A forked child would repeat its parent, so none may draw.
class Random {
 public:
  using Key = std::array<uint32_t, 8>;

  explicit Random(const Key& key);
  // A repeatable stream, for tests.
  explicit Random(uint64_t seed)
      : Random(Key{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)}) {}

  uint64_t operator()() {
    const uint64_t high = next_word();
    return (high << 32) | next_word();
  }

  // Exactly uniform in [0, bound): the few products that would favour some results are redrawn.
  uint64_t below(uint64_t bound) {
    if (bound > kMostForOneWord) [[unlikely]]
      return below_large(bound);
    const auto narrow = static_cast<uint32_t>(bound);
    for (;;) {
      const uint64_t product = next_word() * bound;
      const auto fraction = static_cast<uint32_t>(product);
      if (fraction >= narrow || fraction >= -narrow % narrow) return product >> 32;
    }
  }

 private:
  static constexpr size_t kBufferWords = 256;
  static constexpr size_t kKeyAt = kBufferWords - Key().size();
  // Past this, one word would too often need the division, or be redrawn.
  static constexpr uint64_t kMostForOneWord = uint64_t{1} << 28;

  uint32_t next_word() {
    if (next_ == kKeyAt) [[unlikely]]
      refill();
    return words_[next_++];
  }
  void refill();
  uint64_t below_large(uint64_t bound);

  size_t next_ = kKeyAt;
  std::array<uint32_t, kBufferWords> words_{};
};

}  // namespace venn
