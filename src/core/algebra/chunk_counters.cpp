#include "venn/core/algebra/chunk_counters.h"

#include <algorithm>

namespace venn {

ChunkCounters::ChunkCounters(size_t most)
    : depth_(std::max<size_t>(static_cast<size_t>(std::bit_width(most)), 2)) {}

void ChunkCounters::reset(uint64_t start) {
  start_ = start;
  planes_.assign(depth_ * kBitmapWords, 0);
}

void ChunkCounters::add(Ids ids, Containers containers) {
  constexpr size_t kIdsWorthABitmap = 64;
  for (const uint64_t id : ids) increment(id);

  std::array<const uint64_t*, kAddedTogether> group{};
  size_t size = 0;
  for (const Container& container : containers) {
    if (container.size < kIdsWorthABitmap) {
      container.visit_from(0, [&](uint64_t id) {
        increment(id);
        return true;
      });
      continue;
    }
    group[size] = as_bitmap(container, size);
    if (++size < group.size()) continue;
    vector_kernels().tally_bitmaps(group, planes_);
    size = 0;
  }
  if (size == 0) return;
  const uint64_t* const none = as_bitmap(Container(), size);
  std::ranges::fill(std::span(group).subspan(size), none);
  vector_kernels().tally_bitmaps(group, planes_);
}

void ChunkCounters::increment(uint64_t id) {
  uint64_t carry = uint64_t{1} << (id % 64);
  for (size_t at = low_of(id) / 64; carry != 0; at += kBitmapWords)
    carry &= std::exchange(planes_[at], planes_[at] ^ carry);
}

// `place` is its place in a group that is added together.
const uint64_t* ChunkCounters::as_bitmap(const Container& container, size_t place) {
  if (container.is_bitmap()) return container.bitmap();
  spare_bitmaps_.resize(kAddedTogether * kBitmapWords);
  uint64_t* const bitmap = &spare_bitmaps_[place * kBitmapWords];
  std::fill_n(bitmap, kBitmapWords, 0);
  container.add_to(bitmap);
  return bitmap;
}

size_t ChunkCounters::count_of(uint64_t id) const {
  size_t count = 0;
  for (size_t bit = 0; bit < depth_; ++bit)
    count |= static_cast<size_t>(has_bit(plane(bit), low_of(id))) << bit;
  return count;
}

// Compares from the lowest bit up, so that the highest in which two numbers differ decides.
Container ChunkCounters::select(Quorum quorum, Arena& arena) const {
  if ((quorum.least >> depth_) != 0) return {};
  const VectorKernels& kernels = vector_kernels();
  const auto where_clear = quorum.is_exact ? kernels.and_not_bitmaps : kernels.or_bitmaps;
  auto* const passing = arena.take<uint64_t>(kBitmapWords);
  std::fill_n(passing, kBitmapWords, UINT64_MAX);
  size_t size = 0;
  for (size_t bit = 0; bit < depth_; ++bit) {
    const bool is_set = ((quorum.least >> bit) & 1) != 0;
    size = (is_set ? kernels.and_bitmaps : where_clear)(passing, plane(bit), passing);
  }
  return Container::of_bitmap(start_, passing, size);
}

}  // namespace venn
