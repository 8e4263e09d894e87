#include "venn/core/ids/id_table.h"

#include <algorithm>

namespace venn {

size_t IdTable::memory_usage() const {
  size_t bytes =
      allocated_size(starts_.data()) + allocated_size(leaves_.data()) + weights_.memory_usage();
  for (const auto& leaf : leaves_) bytes += allocated_size(leaf.get()) + leaf->memory_usage();
  return bytes;
}

double IdTable::hint(size_t index, uint64_t id) const {
  if (leaves_[index]->is_dense() || id < starts_[index]) return 0;
  return static_cast<double>(id - starts_[index]) /
         static_cast<double>(leaf_limit(index) - starts_[index]);
}

bool IdTable::contains(uint64_t id) const {
  const size_t index = leaf_for(id);
  return size_ != 0 && leaves_[index]->contains(id, hint(index, id));
}

void IdTable::prefetch(uint64_t id) const {
  const size_t index = leaf_for(id);
  if (size_ != 0) leaves_[index]->prefetch(id, hint(index, id));
}

bool IdTable::insert(uint64_t id) {
  size_t index = leaf_for(id);
  // An id between leaves goes to the list before it, else the list after it, else a new list.
  if (size_ != 0 && !leaves_[index]->can_hold(id) && id > starts_[index]) ++index;
  if (index == leaves_.size() || !leaves_[index]->can_hold(id)) {
    add_leaf(index, IdBlock({&id, 1}));
    ++size_;
    return true;
  }
  IdLeaf& home = *leaves_[index];
  if (!home.insert(id, hint(index, id))) return false;
  ++size_;
  starts_[index] = std::min(starts_[index], chunk_start(id));
  weights_.add(index, 1);
  if (!home.is_dense() && home.size() > IdLeaf::kMaxListed) split(index);
  return true;
}

bool IdTable::erase(uint64_t id) {
  const size_t index = leaf_for(id);
  if (size_ == 0 || !leaves_[index]->erase(id, hint(index, id))) return false;
  --size_;
  weights_.add(index, -1);
  if (leaves_[index]->size() == 0) {
    remove_leaf(index);
  } else if (leaves_[index]->size() < IdLeaf::kMinDense) {
    merge_with_next(index);
    if (index > 0) merge_with_next(index - 1);
  }
  return true;
}

uint64_t IdTable::pick(Random& random) const {
  const auto place = weights_.locate(random.below(size_), leaves_.size(),
                                     [&](size_t index) { return leaves_[index]->size(); });
  return leaves_[place.part]->at(place.rank);
}

void IdTable::append(const IdBlock& block) {
  size_ += block.size();
  if (block.is_dense()) {
    if (!block.empty()) add_leaf(leaves_.size(), block);
    if (leaves_.size() > 1) merge_with_next(leaves_.size() - 2);
    return;
  }
  for (auto rest = block.ids(); !rest.empty();) {
    // As many whole chunks as a list holds, or one chunk that is too full for a list.
    size_t count = rest.size();
    if (count > IdLeaf::kMaxListed) count = ids_below(rest, chunk_start(rest[IdLeaf::kMaxListed]));
    if (count == 0) count = ids_through(rest, chunk_last(rest[0]));
    add_leaf(leaves_.size(), IdBlock(rest.first(count)));
    if (count > IdLeaf::kMaxListed) leaves_.back()->make_dense();
    if (leaves_.size() > 1) merge_with_next(leaves_.size() - 2);
    rest = rest.subspan(count);
  }
}

bool IdTable::dismantle_some() {
  if (leaves_.empty()) return false;
  leaves_.resize(leaves_.size() - std::min<size_t>(leaves_.size(), 16));
  return true;
}

void IdTable::add_leaf(size_t index, const IdBlock& block) {
  const auto at = static_cast<ptrdiff_t>(index);
  starts_.insert(starts_.begin() + at,
                 block.is_dense() ? block.start() : chunk_start(block.ids()[0]));
  leaves_.insert(leaves_.begin() + at, std::make_unique<IdLeaf>(block));
  weights_.forget();
}

void IdTable::remove_leaf(size_t index) {
  const auto at = static_cast<ptrdiff_t>(index);
  starts_.erase(starts_.begin() + at);
  leaves_.erase(leaves_.begin() + at);
  weights_.forget();
  if (leaves_.size() < leaves_.capacity() / 4) {
    starts_.shrink_to_fit();
    leaves_.shrink_to_fit();
  }
}

void IdTable::split(size_t index) {
  IdLeaf& full = *leaves_[index];
  const auto ids = full.block().ids();
  const uint64_t middle = ids[ids.size() / 2];
  size_t cut = ids_below(ids, chunk_start(middle));
  if (cut == 0) cut = ids_through(ids, chunk_last(middle));
  if (cut == ids.size()) {
    starts_[index] = chunk_start(middle);
    full.make_dense();
  } else {
    add_leaf(index + 1, IdBlock(ids.subspan(cut)));
    full = IdLeaf(IdBlock(ids.first(cut)));
  }
}

void IdTable::merge_with_next(size_t index) {
  if (index + 1 == leaves_.size()) return;
  IdLeaf& first = *leaves_[index];
  const IdBlock second = leaf(index + 1);
  if (first.is_dense() || second.is_dense() ||
      first.size() + second.size() > IdLeaf::kMaxListed * 3 / 4)
    return;
  first.extend(second);
  remove_leaf(index + 1);
}

}  // namespace venn
