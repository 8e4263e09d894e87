#include "venn/core/ids/id_table.h"

#include <algorithm>
#include <array>

#include "venn/core/ids/id_sort.h"
#include "venn/core/ids/leaf_cutter.h"

namespace venn {
namespace {

// Listing the bits of a computed bitmap takes far longer than computing it did, so it is done only
// for a great saving. The bitmap is judged by the usual rule once it is written to.
constexpr size_t kComputedBitmapFloor = kBitmapBytes / 8;

constexpr size_t kSparseLoad = IdLeaf::kMaxLoad / 4;
constexpr size_t kSplitLoad = IdLeaf::kMaxLoad * 5 / 8;
constexpr size_t kMergedLoad = IdLeaf::kMaxLoad * 3 / 4;

// The gap between two leaves goes to one that has room for more chunks.
uint64_t boundary_between(const IdLeaf& lower, const IdLeaf& upper) {
  return upper.is_bulky() ? upper.first() : chunk_last(lower.last()) + 1;
}

bool should_merge(const IdLeaf& lower, const IdLeaf& upper) {
  if (std::min(lower.load(), upper.load()) >= kSparseLoad) return false;
  const bool are_lists = lower.is_list() && upper.is_list();
  const auto merged_load = [&](const IdLeaf& leaf) {
    return leaf.is_list() && !are_lists ? leaf.size() * IdLeaf::kChunkLoad : leaf.load();
  };
  return merged_load(lower) + merged_load(upper) <= kMergedLoad;
}

IdBlock block_of(const IdLeaf& leaf, Arena& arena) {
  if (leaf.is_list()) return IdBlock(leaf.ids());
  auto* const containers = arena.take<Container>(leaf.chunk_count());
  for (size_t i = 0; i < leaf.chunk_count(); ++i) containers[i] = leaf.container(i);
  return IdBlock(Containers(containers, leaf.chunk_count()));
}

// The two may meet within a chunk.
Containers concatenate(Containers lower, Containers upper, Arena& arena) {
  auto* const joined = arena.take<Container>(lower.size() + upper.size());
  Container* const seam = std::ranges::copy(lower, joined).out - 1;
  if (seam->start == upper.front().start) {
    auto* const bits = arena.take<uint64_t>(kBitmapWords);
    std::fill_n(bits, kBitmapWords, 0);
    seam->add_to(bits);
    upper.front().add_to(bits);
    *seam = Container::of_bitmap(seam->start, bits, size_t{seam->size} + upper.front().size);
    upper = upper.subspan(1);
  }
  return {joined, std::ranges::copy(upper, seam + 1).out};
}

IdBlock concatenate(const IdBlock& lower, const IdBlock& upper, Arena& arena) {
  if (!lower.is_list() || !upper.is_list())
    return IdBlock(concatenate(lower.as_containers(arena), upper.as_containers(arena), arena));
  auto* const ids = arena.take<uint64_t>(lower.size() + upper.size());
  return IdBlock(
      Ids(ids, std::ranges::copy(upper.ids(), std::ranges::copy(lower.ids(), ids).out).out));
}

}  // namespace

bool IdTable::insert(uint64_t id) {
  if (size_ == 0) {
    add_leaf(0, make_leaf(id));
    return true;
  }
  const Place place = directory_.find(id);
  const IdLeaf& seen = **place.leaf;
  if (!seen.can_hold(id)) {
    insert_beside(place, id);
    return true;
  }
  const IdLeaf::Spot spot = seen.locate(id);
  if (spot.found) return false;

  leaf_bytes_ -= seen.memory_usage();
  IdLeaf& leaf = directory_.edit(place, 1).edit();
  const bool is_misshapen = leaf.insert(spot, id);
  leaf_bytes_ += leaf.memory_usage();
  ++size_;
  if (is_misshapen) {
    recut(id);
  } else if (leaf.size() % 64 == 0 && leaf.load() < kSparseLoad) {
    // An id that joins two runs shrinks its leaf.
    merge_around(id);
  }
  return true;
}

bool IdTable::erase(uint64_t id) {
  if (size_ == 0) return false;
  const Place place = directory_.find(id);
  const IdLeaf& seen = **place.leaf;
  const IdLeaf::Spot spot = seen.locate(id);
  if (!spot.found) return false;
  if (seen.size() == 1) {
    remove_leaf(id);
    return true;
  }

  leaf_bytes_ -= seen.memory_usage();
  IdLeaf& leaf = directory_.edit(place, -1).edit();
  const bool is_misshapen = leaf.erase(spot, id);
  leaf_bytes_ += leaf.memory_usage();
  --size_;
  if (is_misshapen) {
    recut(id);
  } else if (leaf.size() % 8 == 0 && leaf.load() < kSparseLoad) {
    merge_around(id);
  }
  return true;
}

void IdTable::insert_all(std::span<uint64_t> ids) {
  constexpr size_t kFewestWorthAMerge = 48;
  WorkingMemory memory;
  Arena scratch = memory.arena();
  Ids left = sort_distinct(ids, scratch);
  if (left.size() >= kFewestWorthAMerge &&
      visit_from(left.front(), [](uint64_t) { return false; })) {
    append(IdBlock(left));
    return;
  }
  while (!left.empty()) {
    const Ids group = left.first(count_through(left, chunk_last(left.front())));
    left = left.subspan(group.size());
    // A bitmap takes an id for less than any other form.
    const bool is_many = group.size() >= kFewestWorthAMerge && size_ != 0;
    if (is_many && (group.size() >= 4 * kFewestWorthAMerge ||
                    directory_.leaf_for(group.front()).load() < kBitmapBytes)) {
      merge_into_chunk(group);
      continue;
    }
    for (const uint64_t id : group) insert(id);
  }
}

// For ids of one chunk. It cuts their leaf once, where inserting would move its bytes for each.
void IdTable::merge_into_chunk(Ids ids) {
  const uint64_t start = chunk_start(ids.front());
  LeafCutter cutter(IdLeaf::kMaxLoad, IdLeaf::kBitmapFloor);
  Arena& arena = cutter.arena();
  const Containers old = block_of(directory_.leaf_for(start), arena).as_containers(arena);
  const auto place = std::ranges::lower_bound(old, start, {}, &Container::start);
  const bool has_chunk = place != old.end() && place->start == start;

  auto* const bits = arena.take<uint64_t>(kBitmapWords);
  std::fill_n(bits, kBitmapWords, 0);
  if (has_chunk) place->add_to(bits);
  auto* const lows = arena.take<uint16_t>(ids.size());
  size_t count = 0;
  for (const uint64_t id : ids) {
    lows[count] = low_of(id);
    count += has_bit(bits, low_of(id)) ? 0U : 1U;
  }
  if (count == 0) return;
  const Container added = Container::of_array(start, {lows, count});
  added.add_to(bits);
  if (counts_ != nullptr) counts_->retain(added);

  auto* const merged = arena.take<Container>(old.size() + 1);
  Container* out = std::copy(old.begin(), place, merged);
  *out++ = Container::of_bitmap(start, bits, count + (has_chunk ? place->size : 0));
  out = std::copy(has_chunk ? place + 1 : place, old.end(), out);
  cutter.cut(IdBlock(Containers(merged, out)));
  rebuild_leaf(start, cutter.leaves());
}

void IdTable::append(const IdBlock& block) {
  LeafCutter cutter(IdLeaf::kMaxLoad, kComputedBitmapFloor);
  cutter.cut(block);
  for (Leaf& leaf : cutter.leaves()) {
    if (counts_ != nullptr && !leaf->is_counted()) {
      leaf->retain_in(*counts_);
      leaf.edit().set_counts(counts_);
    }
    if (size_ == 0) {
      add_leaf(0, std::move(leaf));
      continue;
    }
    const IdLeaf& tail = directory_.leaf_for(UINT64_MAX);
    if (leaf->first() <= chunk_last(tail.last()) || should_merge(tail, *leaf)) {
      join(tail, std::move(leaf));
    } else {
      const uint64_t start = boundary_between(tail, *leaf);
      add_leaf(start, std::move(leaf));
    }
  }
}

IdTable::Leaf IdTable::make_leaf(uint64_t id) const {
  Leaf leaf = Leaf::make(Ids(&id, 1));
  if (counts_ != nullptr) counts_->retain(id);
  leaf.edit().set_counts(counts_);
  return leaf;
}

// Gives the id a leaf of its own, next to one that is full.
void IdTable::insert_beside(const Place& place, uint64_t id) {
  std::array leaves = {*place.leaf, make_leaf(id)};
  if (id < leaves[0]->first()) std::swap(leaves[0], leaves[1]);
  replace_leaf(id, leaves);
  merge_around(id);
}

void IdTable::add_leaf(uint64_t start, Leaf leaf) {
  size_ += leaf->size();
  leaf_bytes_ += leaf->memory_usage();
  directory_.insert(start, std::move(leaf));
}

void IdTable::remove_leaf(uint64_t id) {
  const IdLeaf& leaf = directory_.leaf_for(id);
  size_ -= leaf.size();
  leaf_bytes_ -= leaf.memory_usage();
  directory_.remove(id);
}

// The leaves divide the range that has `id` among them. Returns the one that had it.
IdTable::Leaf IdTable::replace_leaf(uint64_t id, std::span<const Leaf> leaves) {
  const Place place = directory_.find(id);
  const IdLeaf& old = **place.leaf;
  const size_t growth = leaves.front()->size() - old.size();
  size_ += growth;
  leaf_bytes_ += leaves.front()->memory_usage() - old.memory_usage();
  Leaf replaced =
      std::exchange(directory_.edit(place, static_cast<ptrdiff_t>(growth)), leaves.front());
  for (size_t i = 1; i < leaves.size(); ++i)
    add_leaf(boundary_between(*leaves[i - 1], *leaves[i]), leaves[i]);
  return replaced;
}

// The same for new leaves that have all of the old one's ids. Its references pass to them, so that
// cutting a leaf anew changes no count. The caller has taken those for any other ids.
void IdTable::rebuild_leaf(uint64_t id, std::span<Leaf> leaves) {
  for (Leaf& leaf : leaves) leaf.edit().set_counts(counts_);
  take_references(replace_leaf(id, leaves));
}

// Lets go of a leaf, but keeps a reference to each of its ids.
void IdTable::take_references(Leaf leaf) const {
  if (counts_ == nullptr) return;
  leaf.is_shared() ? leaf->retain_in(*counts_) : leaf.edit().set_counts(nullptr);
}

void IdTable::recut(uint64_t id) {
  LeafCutter cutter(kSplitLoad, IdLeaf::kBitmapFloor);
  cutter.cut(block_of(directory_.leaf_for(id), cutter.arena()));
  rebuild_leaf(id, cutter.leaves());
  const uint64_t lowest = cutter.leaves().front()->first();
  const uint64_t highest = cutter.leaves().back()->first();
  merge_around(lowest);
  if (highest != lowest) merge_around(highest);
}

void IdTable::merge_around(uint64_t id) {
  const uint64_t last = directory_.find(id).last;
  if (last != UINT64_MAX) merge_with_previous(last + 1);
  merge_with_previous(id);
}

void IdTable::merge_with_previous(uint64_t id) {
  const Place place = directory_.find(id);
  if (place.first == 0) return;
  const IdLeaf& lower = directory_.leaf_for(place.first - 1);
  if (!should_merge(lower, **place.leaf)) return;
  Leaf upper = *place.leaf;
  remove_leaf(id);
  join(lower, std::move(upper));
}

// `lower` is in the table, and its range covers `upper`, which is not.
void IdTable::join(const IdLeaf& lower, Leaf upper) {
  LeafCutter cutter(IdLeaf::kMaxLoad, IdLeaf::kBitmapFloor);
  Arena& arena = cutter.arena();
  cutter.cut(concatenate(block_of(lower, arena), block_of(*upper, arena), arena));
  rebuild_leaf(lower.first(), cutter.leaves());
  take_references(std::move(upper));
}

}  // namespace venn
