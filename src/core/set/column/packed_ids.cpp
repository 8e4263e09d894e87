#include "venn/core/set/column/packed_ids.h"

#include <cstring>

namespace venn {
namespace {

uint8_t width_spanning(uint64_t least, uint64_t greatest) {
  const uint64_t differing = least ^ greatest;
  if (differing <= UINT16_MAX) return 2;
  return differing <= UINT32_MAX ? 4 : 8;
}

}  // namespace

PackedIds::PackedIds(const PackedIds& other)
    : first_(other.first_), last_(other.last_), size_(other.size_), width_(other.width_) {
  lows_.assign(other.lows_, size() * width_);
}

void PackedIds::insert(size_t index, uint64_t id) {
  const uint64_t least = index == 0 ? id : first_;
  const uint64_t greatest = index == size_ ? id : last_;
  if (width_spanning(least, greatest) > width_) repack(size_, least, greatest);
  std::memcpy(lows_.open(size() * width_, index * width_, width_), &id, width_);
  ++size_;
  first_ = least;
  last_ = greatest;
}

void PackedIds::erase(size_t index) {
  lows_.close(size() * width_, index * width_, width_);
  if (--size_ == 0) return;
  if (index == 0) first_ = (*this)[0];
  if (index == size_) last_ = (*this)[index - 1];
}

void PackedIds::move_tail(size_t index, PackedIds& to) {
  for (size_t at = index; at < size_; ++at) to.insert(to.size(), (*this)[at]);
  index == 0 ? void(*this = {}) : repack(index, first_, (*this)[index - 1]);
}

// Keeps the first `count`, at the width that those bounds need.
void PackedIds::repack(size_t count, uint64_t least, uint64_t greatest) {
  const uint8_t width = width_spanning(least, greatest);
  Buffer<char> packed(count * width);
  for (size_t at = 0; at < count; ++at) {
    const uint64_t id = (*this)[at];
    std::memcpy(&packed[at * width], &id, width);
  }
  lows_ = std::move(packed);
  first_ = least;
  last_ = greatest;
  size_ = static_cast<uint16_t>(count);
  width_ = width;
}

}  // namespace venn
