#include "venn/core/algebra/id_pool.h"

#include <algorithm>

#include "venn/core/algebra/container_pairs.h"
#include "venn/core/algebra/id_kernels.h"
#include "venn/core/ids/id_sort.h"

namespace venn {
namespace {

// In the chunk of its greatest id.
uint64_t bound_of(const IdTable& table) { return table.directory().leaf_for(UINT64_MAX).last(); }

}  // namespace

bool IdPool::step() {
  using enum IdSweep::Found;
  constexpr size_t kIdsWorthABitmap = 128;
  if (bitmaps_) return bitmaps_->step(result_);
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
    work += set.has(Encoding::kListpack) ? listpacks_.add(Listpack(*set.value())) : open(set);
  }
  close_bundle();
  listpacks_.flush();
  const IdTable& listed = listpacks_.ids();
  if (listed.size() >= options_.enough || (unopened_.empty() && readers_.empty())) {
    result_ = listed;
    return false;
  }
  if (!unopened_.empty()) return true;
  if (listed.size() != 0) add_reader({listed, 0}, listed.size(), bound_of(listed));
  if (options_.enough_of_lowest > total_ &&
      ChunkBitmaps::are_worthwhile(readers_.size(), total_, extent_)) {
    bitmaps_.emplace(std::move(readers_), extent_);
  } else {
    sweep_.emplace(std::move(readers_), total_);
  }
  return true;
}

// Returns its work.
size_t IdPool::open(SetView set) {
  constexpr size_t kMostInATinySet = 16;
  IdReader reader = read_ids(set, options_.kind, 0);
  if (reader.done()) return 0;
  const IdTable* const table =
      set.has(Encoding::kHashtable) ? &set.value()->table().half(options_.kind) : nullptr;
  const size_t size = table != nullptr ? table->size() : reader.remaining();
  if (!bundles_tiny_sets_ || size > kMostInATinySet) {
    add_reader(reader, size, reader.in_last_piece() ? reader.last_of_piece() : bound_of(*table));
    return 0;
  }
  loose_.resize(loose_.size() + size);
  for (uint64_t* out = &loose_[loose_.size() - size]; !reader.done();) {
    if (reader.in_list()) {
      out = reader.copy_ids(reader.remaining(), out);
    } else {
      out = reader.container().write_ids(out);
      reader.skip(1);
    }
  }
  return size;
}

// `last` is in the chunk of its greatest id.
void IdPool::add_reader(const IdReader& reader, size_t size, uint64_t last) {
  readers_.push_back(reader);
  total_ += size;
  extent_ = {std::min(extent_.first, reader.peek()), std::max(extent_.last, last)};
}

void IdPool::close_bundle() {
  if (loose_.empty()) return;
  const Ids ids = sort_distinct(loose_, scratch_);
  std::vector<int64_t>& bundle = bundles_.emplace_back(ids.size());
  std::ranges::transform(ids, bundle.begin(), from_id);
  const PackedNumbers numbers{reinterpret_cast<const char*>(bundle.data()), bundle.size()};
  add_reader({numbers, 0}, ids.size(), ids.back());
  loose_.clear();
  scratch_.clear();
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
  const Ids ids = sort_distinct(repeats_.thin(sweep.ids()), scratch_);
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
