#include "venn/core/id_leaf.h"

#include <algorithm>

#include "venn/core/wide_vectors.h"

namespace venn {
namespace {

VENN_WIDE_VECTORS uint64_t position_of_bit(const uint64_t* bitmap, size_t rank) {
  size_t word = 0;
  for (size_t count = 0; (count = static_cast<size_t>(std::popcount(bitmap[word]))) <= rank; ++word)
    rank -= count;
  uint64_t bits = bitmap[word];
  for (; rank > 0; --rank) bits &= bits - 1;
  return (word * 64) + static_cast<uint64_t>(std::countr_zero(bits));
}

}  // namespace

IdLeaf::IdLeaf(const IdBlock& block) {
  if (block.is_dense() && block.size() >= kMinDense) {
    words_.resize(kChunkWords);
    std::ranges::copy(block.bitmap(), words_.data());
    start_ = block.start();
    size_ = static_cast<uint32_t>(block.size());
    dense_ = true;
  } else {
    extend(block);
  }
}

bool IdLeaf::contains(uint64_t id) const {
  if (dense_) return can_hold(id) && (words_[word_of(id)] & bit_of(id)) != 0;
  const size_t rank = ids_below(block().ids(), id);
  return rank < size_ && words_[rank] == id;
}

uint64_t IdLeaf::at(size_t rank) const {
  return dense_ ? start_ + position_of_bit(words_.data(), rank) : words_[rank];
}

bool IdLeaf::insert(uint64_t id) {
  if (dense_) {
    if (contains(id)) return false;
    words_[word_of(id)] |= bit_of(id);
  } else {
    const size_t rank = ids_below(block().ids(), id);
    if (rank < size_ && words_[rank] == id) return false;
    if (size_ == words_.capacity()) words_.resize(size_ + (size_ / 16) + 1);
    std::copy_backward(words_.data() + rank, words_.data() + size_, words_.data() + size_ + 1);
    words_[rank] = id;
  }
  ++size_;
  return true;
}

bool IdLeaf::erase(uint64_t id) {
  if (!contains(id)) return false;
  if (dense_) {
    words_[word_of(id)] &= ~bit_of(id);
    if (--size_ < kMinDense) *this = IdLeaf(block());
  } else {
    uint64_t* found = words_.data() + ids_below(block().ids(), id);
    std::copy(found + 1, words_.data() + size_, found);
    if (--size_ < words_.capacity() / 2) words_.resize(size_);
  }
  return true;
}

void IdLeaf::extend(const IdBlock& block) {
  words_.resize(size_ + block.size());
  uint64_t* out = words_.data() + size_;
  if (block.is_dense()) {
    block.for_each([&](uint64_t id) { *out++ = id; });
  } else {
    std::ranges::copy(block.ids(), out);
  }
  size_ += static_cast<uint32_t>(block.size());
}

void IdLeaf::make_dense() {
  Buffer<uint64_t> bitmap(kChunkWords);
  std::fill_n(bitmap.data(), kChunkWords, 0);
  for (const uint64_t id : block().ids()) bitmap[word_of(id)] |= bit_of(id);
  start_ = chunk_start(words_[0]);
  words_ = std::move(bitmap);
  dense_ = true;
}

}  // namespace venn
