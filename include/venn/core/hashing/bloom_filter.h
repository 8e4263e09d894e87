#pragma once

#include <cstdint>
#include <vector>

namespace venn {

// A set of hashes that wrongly claims about one in 5,000 others. Each takes four bits of one word.
class BloomFilter {
 public:
  BloomFilter() = default;
  explicit BloomFilter(size_t hashes) : words_(hashes) {}

  bool is_unused() const { return words_.empty(); }
  void add(uint64_t hash) { words_[word_of(hash)] |= bits_of(hash); }
  bool may_have(uint64_t hash) const { return (~words_[word_of(hash)] & bits_of(hash)) == 0; }

 private:
  size_t word_of(uint64_t hash) const { return ((hash >> 32) * words_.size()) >> 32; }
  static uint64_t bits_of(uint64_t hash) {
    uint64_t bits = 0;
    for (int i = 0; i < 4; ++i, hash >>= 6) bits |= uint64_t{1} << (hash % 64);
    return bits;
  }

  std::vector<uint64_t> words_;
};

}  // namespace venn
