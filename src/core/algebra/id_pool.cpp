#include "venn/core/algebra/id_pool.h"

#include <algorithm>

#include "venn/core/algebra/container_pairs.h"
#include "venn/core/ids/id_sort.h"

namespace venn {

bool IdPool::step() {
  using enum IdSweep::Found;
  constexpr size_t kIdsWorthABitmap = 128;
  if (!sweep_) return open_some();
  if (result_.size() >= options_.enough_of_lowest) return false;
  IdSweep& sweep = *sweep_;
  const IdSweep::Found found = sweep.step();
  if (found == kNothing || found == kEnd) return found != kEnd;
  if (found == kPartOfChunk) {
    spill(sweep);
    return true;
  }
  const bool is_crowded =
      bitmap_ != nullptr || (found == kChunk && sweep.ids().size() >= kIdsWorthABitmap);
  is_crowded ? store_bitmap(sweep) : store_window(sweep);
  scratch_.clear();
  return true;
}

// False if the listpacks were all that there was, or were enough.
bool IdPool::open_some() {
  constexpr size_t kStepWork = 2048;
  for (size_t work = 0; work < kStepWork && !unopened_.empty(); work += 4) {
    const SetView set = unopened_.front();
    unopened_ = unopened_.subspan(1);
    if (set.has(Encoding::kListpack)) {
      work += listpacks_.add(Listpack(*set.value()));
    } else {
      others_.push_back(set);
    }
  }
  listpacks_.flush();
  if (listpacks_.ids().size() >= options_.enough || (unopened_.empty() && others_.empty())) {
    result_ = listpacks_.ids();
    return false;
  }
  if (unopened_.empty()) sweep_.emplace(others_, options_.kind, &listpacks_.ids());
  return true;
}

void IdPool::spill(IdSweep& sweep) {
  if (bitmap_ == nullptr) {
    bitmap_ = scratch_.take<uint64_t>(kBitmapWords);
    std::fill_n(bitmap_, kBitmapWords, 0);
  }
  for (const uint64_t id : sweep.ids()) bitmap_[low_of(id) / 64] |= uint64_t{1} << (id % 64);
  for (const Container& container : sweep.containers()) container.add_to(bitmap_);
}

void IdPool::store_bitmap(IdSweep& sweep) {
  spill(sweep);
  const size_t size = vector_kernels().count_bits(bitmap_, kBitmapWords);
  const Container whole = Container::of_bitmap(sweep.first_id(), bitmap_, size);
  result_.append(IdBlock(Containers(&whole, 1)));
  bitmap_ = nullptr;
}

void IdPool::store_window(IdSweep& sweep) {
  const Ids ids = sort_distinct(sweep.ids(), scratch_);
  std::vector<Container>& containers = sweep.containers();
  if (containers.empty()) {
    result_.append(IdBlock(ids));
    return;
  }
  const Containers listed = to_containers(ids, scratch_);
  containers.insert(containers.end(), listed.begin(), listed.end());
  if (!std::ranges::is_sorted(containers, {}, &Container::start))
    std::ranges::sort(containers, {}, &Container::start);
  auto out = containers.begin();
  for (auto next = out; next != containers.end();) {
    const auto is_beyond = [&](const Container& each) { return each.start != next->start; };
    const auto end = std::find_if(next, containers.end(), is_beyond);
    *out++ = unite({std::exchange(next, end), end});
  }
  result_.append(IdBlock(Containers(containers.begin(), out)));
}

Container IdPool::unite(Containers of_one_chunk) {
  size_t bytes = 0;
  for (const Container& each : of_one_chunk) {
    if (each.is_full()) return each;
    bytes += each.bytes();
  }
  Container all = of_one_chunk.front();
  // Merging one after another reads the first of them again and again.
  if (bytes * (of_one_chunk.size() - 1) <= kBitmapBytes / 4) {
    for (const Container& each : of_one_chunk.subspan(1))
      all = combine_containers(Operator::kUnion, all, each, scratch_);
    return all;
  }
  auto* const bitmap = scratch_.take<uint64_t>(kBitmapWords);
  std::fill_n(bitmap, kBitmapWords, 0);
  for (const Container& each : of_one_chunk) each.add_to(bitmap);
  return Container::of_bitmap(all.start, bitmap, vector_kernels().count_bits(bitmap, kBitmapWords));
}

}  // namespace venn
