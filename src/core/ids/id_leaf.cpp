#include "venn/core/ids/id_leaf.h"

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

// Scattered ids are mostly spread evenly, which puts one within a few cache lines of its hint.
// Those can be fetched together, where a search of the whole list waits for each line in turn.
std::span<const uint64_t> IdLeaf::ids_near(double hint) const {
  const size_t count = std::min<size_t>(size_, 32);
  const auto middle = static_cast<size_t>(hint * size_);
  return {words_.data() + std::min(middle - std::min(middle, count / 2), size_ - count), count};
}

size_t IdLeaf::rank_of(uint64_t id, double hint) const {
  const auto near = ids_near(hint);
  if (id < near.front() || id > near.back()) return ids_below(block().ids(), id);
  return static_cast<size_t>(near.data() - words_.data()) + ids_below(near, id);
}

void IdLeaf::prefetch(uint64_t id, double hint) const {
  if (dense_) {
    venn::prefetch(&words_[word_of(id)]);
    return;
  }
  const auto near = ids_near(hint);
  for (size_t at = 0; at < near.size(); at += kCacheLine / sizeof(id)) venn::prefetch(&near[at]);
  venn::prefetch(&near.back());
}

bool IdLeaf::contains(uint64_t id, double hint) const {
  if (dense_) return can_hold(id) && (words_[word_of(id)] & bit_of(id)) != 0;
  const size_t rank = rank_of(id, hint);
  return rank < size_ && words_[rank] == id;
}

uint64_t IdLeaf::at(size_t rank) const {
  return dense_ ? start_ + position_of_bit(words_.data(), rank) : words_[rank];
}

bool IdLeaf::insert(uint64_t id, double hint) {
  if (dense_) {
    if (contains(id, hint)) return false;
    words_[word_of(id)] |= bit_of(id);
  } else {
    const size_t rank = rank_of(id, hint);
    if (rank < size_ && words_[rank] == id) return false;
    if (size_ == words_.capacity()) words_.resize(size_ + (size_ / 16) + 1);
    std::copy_backward(words_.data() + rank, words_.data() + size_, words_.data() + size_ + 1);
    words_[rank] = id;
  }
  ++size_;
  return true;
}

bool IdLeaf::erase(uint64_t id, double hint) {
  if (!contains(id, hint)) return false;
  if (dense_) {
    words_[word_of(id)] &= ~bit_of(id);
    if (--size_ < kMinDense) *this = IdLeaf(block());
  } else {
    uint64_t* found = words_.data() + rank_of(id, hint);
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
