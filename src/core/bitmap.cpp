#include "venn/core/bitmap.h"

#include <algorithm>
#include <array>

#include "venn/core/bytes.h"
#include "venn/core/vectors/kernels.h"

namespace venn::bitmap {
namespace {

constexpr size_t kWordBits = 64;

bool starts_word(size_t bit, size_t end) { return bit % 8 == 0 && end - bit >= kWordBits; }

using BitBlock = std::array<uint64_t, 128>;

BitBlock read_block(std::string_view source, size_t offset) {
  BitBlock block{};
  if (offset < source.size())
    source.copy(reinterpret_cast<char*>(block.data()), sizeof(block), offset);
  return block;
}

// All that any operation needs to know about the sources after the first.
struct Others {
  void add(const BitBlock& block) {
    for (size_t i = 0; i < block.size(); ++i) {
      missing[i] |= ~block[i];
      several[i] |= any[i] & block[i];
      any[i] |= block[i];
      odd[i] ^= block[i];
    }
  }

  uint64_t apply(Operation operation, uint64_t first, size_t i) const {
    switch (operation) {
      case Operation::kAnd:
        return first & ~missing[i];
      case Operation::kOr:
        return first | any[i];
      case Operation::kXor:
        return first ^ odd[i];
      case Operation::kNot:
        return ~first;
      case Operation::kFirstOnly:
        return first & ~any[i];
      case Operation::kOthersOnly:
        return ~first & any[i];
      case Operation::kFirstAndAnother:
        return first & any[i];
      case Operation::kExactlyOne:
        return (first ^ any[i]) & ~several[i];
    }
    __builtin_unreachable();
  }

  BitBlock any{};
  BitBlock several{};
  BitBlock odd{};
  BitBlock missing{};
};

}  // namespace

size_t count(std::string_view bytes, size_t begin, size_t end) {
  size_t total = 0;
  for (size_t bit = begin; bit < end;) {
    if (starts_word(bit, end)) {
      const size_t words = (end - bit) / kWordBits;
      total += vector_kernels().count_bits(&bytes[bit / 8], words);
      bit += words * kWordBits;
    } else {
      total += get(bytes, bit++) ? 1U : 0U;
    }
  }
  return total;
}

size_t find(std::string_view bytes, bool wanted, size_t begin, size_t end) {
  const uint64_t without = wanted ? 0 : UINT64_MAX;
  size_t bit = begin;
  while (bit < end && get(bytes, bit) != wanted) {
    bit += starts_word(bit, end) && load<uint64_t>(&bytes[bit / 8]) == without ? kWordBits : 1;
  }
  return bit;
}

void combine(Operation operation, Texts sources, std::span<char> result) {
  for (size_t offset = 0; offset < result.size(); offset += sizeof(BitBlock)) {
    Others others;
    for (const std::string_view source : sources.subspan(1)) others.add(read_block(source, offset));
    BitBlock block = read_block(sources[0], offset);
    for (size_t i = 0; i < block.size(); ++i) block[i] = others.apply(operation, block[i], i);
    std::memcpy(&result[offset], block.data(), std::min(sizeof(block), result.size() - offset));
  }
}

}  // namespace venn::bitmap
