#include "venn/core/ids/leaf_cutter.h"

#include <algorithm>

namespace venn {
namespace {

// As many whole chunks as come to `most` ids, or else one.
Ids leading_chunks(Ids ids, size_t most) {
  if (ids.size() <= most) return ids;
  const size_t count = count_below(ids.first(most), chunk_start(ids[most]));
  return ids.first(count != 0 ? count : count_through(ids, chunk_last(ids.front())));
}

// The leaf whose every container is at the front of these, if there is one.
const Shared<IdLeaf>* leading_leaf(Containers containers) {
  const Shared<IdLeaf>* const home = containers.front().home;
  if (home == nullptr || (*home)->first() != containers.front().start) return nullptr;
  const size_t count = (*home)->chunk_count();
  const auto is_at_home = [&](const Container& each) { return each.home == home; };
  const bool is_whole =
      count <= containers.size() && std::ranges::all_of(containers.first(count), is_at_home);
  return is_whole ? home : nullptr;
}

}  // namespace

void LeafCutter::cut(const IdBlock& block) {
  if (block.home() != nullptr) {
    leaves_.push_back(*block.home());
  } else if (block.is_list()) {
    cut_list(block.ids());
  } else {
    cut_containers(block.containers());
  }
}

void LeafCutter::cut_list(Ids ids) {
  // Pieces that are worth packing wait for those after them, since packed leaves hold more.
  size_t waiting = 0;
  while (waiting < ids.size()) {
    const Ids piece = leading_chunks(ids.subspan(waiting), max_load_ / sizeof(uint64_t));
    if (IdLeaf::is_worth_packing(piece)) {
      waiting += piece.size();
      continue;
    }
    cut_containers(to_containers(ids.first(waiting), arena_));
    leaves_.push_back(Shared<IdLeaf>::make(piece));
    ids = ids.subspan(std::exchange(waiting, 0) + piece.size());
  }
  cut_containers(to_containers(ids, arena_));
}

void LeafCutter::cut_containers(Containers containers) {
  auto* const group =
      arena_.take<Container>(std::min(containers.size(), max_load_ / IdLeaf::kChunkLoad));
  size_t count = 0;
  size_t payload = 0;
  const auto close_group = [&] {
    if (count != 0) make_leaf({group, count});
    count = payload = 0;
  };
  while (!containers.empty()) {
    if (const Shared<IdLeaf>* const whole = leading_leaf(containers)) {
      close_group();
      leaves_.push_back(*whole);
      containers = containers.subspan((*whole)->chunk_count());
      continue;
    }
    const Container& given = containers.front();
    const Container next =
        given.home != nullptr ? given : given.in_form(given.best_form(bitmap_floor_), arena_);
    if (IdLeaf::packed_load(count + 1, payload + next.bytes()) > max_load_) close_group();
    group[count++] = next;
    payload += next.bytes();
    containers = containers.subspan(1);
  }
  close_group();
}

void LeafCutter::make_leaf(Containers group) {
  size_t size = 0;
  size_t bytes = 0;
  for (const Container& each : group) {
    size += each.size;
    bytes += IdLeaf::kChunkOverhead + each.bytes();
  }
  if (group.front().is_bitmap() || !IdLeaf::is_worth_listing(size, bytes)) {
    leaves_.push_back(Shared<IdLeaf>::make(group));
    return;
  }
  auto* const ids = arena_.take<uint64_t>(size);
  uint64_t* out = ids;
  for (const Container& each : group) out = each.write_ids(out);
  leaves_.push_back(Shared<IdLeaf>::make(Ids(ids, size)));
}

}  // namespace venn
