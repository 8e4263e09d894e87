#include "venn/core/ids/id_sort.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace venn {
namespace {

constexpr size_t kMaxForInsertion = 24;

// Deals the ids into about as many buckets, by where they lie between the least and the greatest,
// and a crowded bucket again. Each id is then near its place.
void deal_into_buckets(std::span<uint64_t> ids, uint64_t* spare, Arena& scratch) {
  uint64_t least = UINT64_MAX;
  uint64_t greatest = 0;
  for (const uint64_t id : ids) {
    least = std::min(least, id);
    greatest = std::max(greatest, id);
  }
  if (least == greatest) return;
  const auto range_bits = static_cast<size_t>(std::bit_width(greatest - least));
  const auto bucket_bits = static_cast<size_t>(std::bit_width(ids.size())) + 1;
  const size_t shift = range_bits - std::min(range_bits, bucket_bits);
  const size_t buckets = ((greatest - least) >> shift) + 1;

  const std::span places(scratch.take<uint32_t>(buckets), buckets);
  std::ranges::fill(places, 0);
  for (const uint64_t id : ids) ++places[(id - least) >> shift];
  uint32_t total = 0;
  uint32_t fullest = 0;
  for (uint32_t& place : places) {
    fullest = std::max(fullest, place);
    total += std::exchange(place, total);
  }
  for (const uint64_t id : ids) spare[places[(id - least) >> shift]++] = id;
  std::copy_n(spare, ids.size(), ids.begin());

  if (fullest <= kMaxForInsertion || shift == 0) return;
  size_t begin = 0;
  for (const size_t end : places) {
    if (end - begin > kMaxForInsertion)
      deal_into_buckets(ids.subspan(begin, end - begin), spare, scratch);
    begin = end;
  }
}

void insertion_sort(std::span<uint64_t> ids) {
  for (size_t i = 1; i < ids.size(); ++i) {
    const uint64_t id = ids[i];
    size_t place = i;
    for (; place > 0 && ids[place - 1] > id; --place) ids[place] = ids[place - 1];
    ids[place] = id;
  }
}

}  // namespace

void sort_ids(std::span<uint64_t> ids, Arena& scratch) {
  if (std::ranges::is_sorted(ids)) return;
  if (ids.size() > kMaxForInsertion)
    deal_into_buckets(ids, scratch.take<uint64_t>(ids.size()), scratch);
  insertion_sort(ids);
}

Ids sort_distinct(std::span<uint64_t> ids, Arena& scratch) {
  if (ids.empty()) return ids;
  sort_ids(ids, scratch);
  size_t last = 0;
  uint64_t previous = ids.front();
  for (const uint64_t id : ids) {
    last += static_cast<size_t>(id != std::exchange(previous, id));
    ids[last] = id;
  }
  return ids.first(last + 1);
}

}  // namespace venn
