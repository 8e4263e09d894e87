#include "venn/core/ids/id_reader.h"

namespace venn {
namespace {

template <typename Number>
uint64_t* widen_to_ids(const char* numbers, size_t count, uint64_t* out) {
  for (size_t i = 0; i < count; ++i) out[i] = to_id(load<Number>(numbers + (i * sizeof(Number))));
  return out + count;
}

// How many of the numbers are below the bound. The answer is most often small.
template <typename Number, typename Bound>
size_t gallop(const char* numbers, size_t count, Bound bound) {
  const auto is_below = [&](size_t i) {
    return load<Number>(numbers + (i * sizeof(Number))) < bound;
  };
  size_t reach = 4;
  while (reach < count && is_below(reach)) reach *= 8;
  return count_passing(std::min(reach, count), is_below);
}

}  // namespace

IdBlock IdReader::take(size_t count, Arena& arena) {
  if (count == 0) return {};
  if (entry_ == nullptr) {
    auto* const ids = arena.take<uint64_t>(count);
    return IdBlock(Ids(ids, copy_ids(count, ids)));
  }
  if (in_list()) {
    const IdBlock ids(entry_->leaf->ids().subspan(index_, count),
                      count == end_ ? &entry_->leaf : nullptr);
    skip(count);
    return ids;
  }
  auto* const containers = arena.take<Container>(count);
  for (size_t i = 0; i < count; ++i) containers[i] = container(i);
  skip(count);
  return IdBlock(Containers(containers, count));
}

uint64_t* IdReader::copy_ids(size_t count, uint64_t* out) {
  const char* const from = list_ + (size_t{index_} * width_);
  if (entry_ != nullptr) {
    out = std::copy_n(entry_->leaf->ids().data() + index_, count, out);
  } else if (width_ == 8) {
    out = widen_to_ids<int64_t>(from, count, out);
  } else {
    out = width_ == 4 ? widen_to_ids<int32_t>(from, count, out)
                      : widen_to_ids<int16_t>(from, count, out);
  }
  skip(count);
  return out;
}

void IdReader::prefetch_ahead(size_t count) const {
  constexpr size_t kMargin = 16;
  if (!in_list()) return;
  const size_t wanted = count + kMargin;
  prefetch(list_ + (size_t{index_} * width_), std::min(wanted, remaining()) * width_);
  if (in_last_piece() || count < kMargin || remaining() >= 2 * wanted) return;
  // The next leaf takes two turns: one for its header, and one for its ids.
  const IdLeaf& next =
      later_entries_ != 0 ? *entry_[1].leaf : directory_->leaf_for(range_last_ + 1);
  if (remaining() >= wanted) {
    prefetch(&next, sizeof(next));
  } else if (next.is_list()) {
    prefetch(next.ids().data(), std::min(wanted - remaining(), next.size()) * sizeof(uint64_t));
  }
}

size_t IdReader::count_below(uint64_t id) const {
  const char* const from = in_list() ? list_ + (size_t{index_} * width_) : nullptr;
  if (entry_ == nullptr) {
    if (width_ == 8) return gallop<int64_t>(from, remaining(), from_id(id));
    return width_ == 4 ? gallop<int32_t>(from, remaining(), from_id(id))
                       : gallop<int16_t>(from, remaining(), from_id(id));
  }
  if (in_list()) return gallop<uint64_t>(from, remaining(), id);
  size_t count = 0;
  while (count < remaining() && entry_->leaf->start_of(index_ + count) < id) ++count;
  return count;
}

void IdReader::enter_leaf(uint64_t position) {
  const auto [entries, last] = directory_->leaves_from(position);
  entry_ = entries.data();
  later_entries_ = static_cast<uint8_t>(entries.size() - 1);
  range_last_ = later_entries_ != 0 ? entries[1].start - 1 : last;
  open_leaf();
  const IdLeaf& leaf = *entry_->leaf;
  if (position > leaf.first())
    skip(leaf.is_list() ? leaf.locate(position).rank : leaf.chunks_below(position));
}

// Only a search tells where the last range of a node ends.
void IdReader::enter_next_leaf() {
  if (later_entries_ < 2) {
    enter_leaf(range_last_ + 1);
    return;
  }
  ++entry_;
  --later_entries_;
  range_last_ = entry_[1].start - 1;
  open_leaf();
}

void IdReader::open_leaf() {
  const IdLeaf& leaf = *entry_->leaf;
  list_ = leaf.is_list() ? reinterpret_cast<const char*>(leaf.ids().data()) : nullptr;
  end_ = static_cast<uint32_t>(leaf.is_list() ? leaf.size() : leaf.chunk_count());
  index_ = 0;
}

}  // namespace venn
