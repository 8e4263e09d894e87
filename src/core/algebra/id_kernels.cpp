#include "venn/core/algebra/id_kernels.h"

#include "venn/core/algebra/container_pairs.h"
#include "venn/core/algebra/sorted_pairs.h"

namespace venn {
namespace {

// These filter by the reader's next item or piece. They write the kept candidates at `out`, and
// return their end.

uint64_t* filter_by_container(Operator op, Ids candidates, const Container& container,
                              Arena& scratch, uint64_t* out) {
  constexpr size_t kFewestWorthAnArray = 8;
  if (candidates.size() >= kFewestWorthAnArray && candidates.front() >= container.start &&
      !container.is_bitmap()) {
    const Container array = Container::of_ids(candidates, scratch);
    return combine_containers(op, array, container, scratch).write_ids(out);
  }
  for (const uint64_t id : candidates) {
    const bool is_present = id >= container.start && container.contains(low_of(id));
    *out = id;
    out += static_cast<size_t>(is_present == keeps_shared(op));
  }
  return out;
}

uint64_t* filter_by_list(Operator op, Ids candidates, IdReader& reader, Arena& scratch,
                         uint64_t* out) {
  // A search for each candidate spares an intset from being widened.
  if (candidates.size() * 16 < reader.remaining()) {
    for (const uint64_t id : candidates) {
      reader.seek(id);
      *out = id;
      out += static_cast<size_t>((reader.peek() == id) == keeps_shared(op));
    }
    return out;
  }
  reader.prefetch_piece();
  const IdBlock piece = reader.take(reader.count_through(candidates.back()), scratch);
  reader.prefetch_piece();  // the next leaf, to arrive during this merge
  return sorted::combine(op, candidates, piece.ids(), out);
}

IdBlock filter_list(Operator op, Ids candidates, IdReader reader, Arena& scratch) {
  auto* const start = scratch.take<uint64_t>(candidates.size() + 1);
  uint64_t* out = start;
  while (!candidates.empty()) {
    reader.seek(candidates.front());
    if (reader.done()) break;
    const uint64_t last = reader.in_list() ? reader.last_of_piece() : chunk_last(reader.peek());
    const Ids group = candidates.first(count_through(candidates, last));
    out = reader.in_list() ? filter_by_list(op, group, reader, scratch, out)
                           : filter_by_container(op, group, reader.container(), scratch, out);
    candidates = candidates.subspan(group.size());
  }
  if (keeps_left_only(op)) out = std::ranges::copy(candidates, out).out;
  return IdBlock(Ids(start, out));
}

// The reader's ids in a chunk, which may be none.
Container container_at(uint64_t start, IdReader& reader, Arena& scratch) {
  reader.seek(start);
  if (reader.done() || chunk_start(reader.peek()) != start) return {};
  if (!reader.in_list()) return reader.container();
  const IdBlock listed = reader.take(reader.count_through(chunk_last(start)), scratch);
  return Container::of_ids(listed.ids(), scratch);
}

IdBlock filter_containers(Operator op, Containers candidates, IdReader reader, Arena& scratch) {
  auto* const start = scratch.take<Container>(candidates.size());
  Container* out = start;
  for (const Container& candidate : candidates) {
    const Container other = container_at(candidate.start, reader, scratch);
    if (other.size == 0 && !keeps_left_only(op)) continue;
    Container kept =
        other.size == 0 ? candidate : combine_containers(op, candidate, other, scratch);
    if (kept.size == candidate.size && candidate.home != nullptr) {
      kept = candidate;
    } else if (kept.data == candidate.data) {
      kept = candidate.copy(scratch);
    }
    if (kept.size != 0) *out++ = kept;
  }
  return IdBlock(Containers(start, out));
}

IdBlock merge_containers(Operator op, Containers left, Containers right, Arena& scratch) {
  auto* const start = scratch.take<Container>(left.size() + right.size());
  Container* out = start;
  while (!left.empty() && !right.empty()) {
    const bool in_left = left.front().start <= right.front().start;
    const bool in_right = right.front().start <= left.front().start;
    if (in_left && in_right) {
      *out = combine_containers(op, left.front(), right.front(), scratch);
      out += out->size != 0 ? 1 : 0;
    } else if (keeps(op, in_left, in_right)) {
      *out++ = in_left ? left.front() : right.front();
    }
    left = left.subspan(in_left ? 1 : 0);
    right = right.subspan(in_right ? 1 : 0);
  }
  if (keeps_left_only(op)) out = std::ranges::copy(left, out).out;
  if (keeps_right_only(op)) out = std::ranges::copy(right, out).out;
  return IdBlock(Containers(start, out));
}

// How many items of the reader's piece make a share. A full share takes any leaf whole, which lets
// the result share it.
size_t items_in_share(const IdReader& reader, size_t share) {
  constexpr size_t kIdsForAContainer = sizeof(uint64_t);
  return reader.in_list() ? share : share / kIdsForAContainer;
}

// At the start of the last piece that has an id through `position`, or else of the first piece.
IdReader read_piece_through(SetView set, IdKind kind, uint64_t position) {
  if (!set.has(Encoding::kHashtable) || set.value()->table().half(kind).size() == 0)
    return read_ids(set, kind, 0);
  const IdDirectory& directory = set.value()->table().half(kind).directory();
  IdDirectory::Place place = directory.find(position);
  if ((*place.leaf)->first() > position && place.first != 0)
    place = directory.find(place.first - 1);
  return read_ids(set, kind, (*place.leaf)->first());
}

}  // namespace

std::optional<Window> IdKernels::next_window(std::span<const SetView> sets, uint64_t position,
                                             size_t share) const {
  std::optional<Window> window;
  for (const SetView set : sets) {
    const IdReader reader = read_ids(set, kind_, position);
    if (reader.done()) continue;
    reader.prefetch_piece();
    const size_t count = std::min(reader.remaining(), items_in_share(reader, share));
    // A set that ends here need not end the window.
    const bool is_all = count == reader.remaining() && reader.in_last_piece();
    const uint64_t last = is_all ? UINT64_MAX
                                 : chunk_last(count == reader.remaining() ? reader.last_of_piece()
                                                                          : reader.peek(count - 1));
    window = {position, window ? std::min(window->last, last) : last};
  }
  return window;
}

std::optional<Window> IdKernels::previous_window(std::span<const SetView> sets, uint64_t position,
                                                 size_t share) const {
  std::optional<Window> window;
  for (const SetView set : sets) {
    const IdReader reader = read_piece_through(set, kind_, position);
    const size_t count = reader.done() ? 0 : reader.count_through(position);
    if (count == 0) continue;
    const size_t skipped = count - std::min(count, items_in_share(reader, share));
    const uint64_t first = chunk_start(reader.peek(skipped));
    window = {window ? std::max(window->first, first) : first, position};
  }
  return window;
}

IdBlock IdKernels::read(SetView set, Window window, Arena& scratch) const {
  scratch.clear();
  IdReader reader = read_ids(set, kind_, window.first);
  if (reader.done()) return {};
  const IdBlock piece = reader.take(reader.count_through(window.last), scratch);
  reader.prefetch_piece();  // for the next window
  return piece;
}

IdBlock IdKernels::filter(Operator op, const IdBlock& candidates, SetView set,
                          Arena& scratch) const {
  scratch.clear();
  if (!candidates.is_list()) {
    const Containers containers = candidates.containers();
    return filter_containers(op, containers, read_ids(set, kind_, containers.front().start),
                             scratch);
  }
  const IdBlock kept =
      filter_list(op, candidates.ids(), read_ids(set, kind_, candidates.front()), scratch);
  return kept.size() == candidates.size() && candidates.home() != nullptr ? candidates : kept;
}

size_t IdKernels::count(Operator op, const IdBlock& candidates, SetView set, Arena& scratch) const {
  if (candidates.is_list()) return filter(op, candidates, set, scratch).size();
  IdReader reader = read_ids(set, kind_, candidates.containers().front().start);
  size_t shared = 0;
  for (const Container& candidate : candidates.containers()) {
    scratch.clear();
    const Container other = container_at(candidate.start, reader, scratch);
    if (other.size != 0) shared += count_shared(candidate, other, scratch);
  }
  return keeps_shared(op) ? shared : candidates.size() - shared;
}

IdBlock IdKernels::combine(Operator op, const IdBlock& left, const IdBlock& right, Arena& scratch) {
  if (right.empty()) return keeps_left_only(op) ? left : IdBlock();
  if (left.empty()) return keeps_right_only(op) ? right : IdBlock();
  scratch.clear();
  if (!left.is_list() || !right.is_list())
    return merge_containers(op, left.as_containers(scratch), right.as_containers(scratch), scratch);
  auto* const out = scratch.take<uint64_t>(left.size() + right.size());
  return IdBlock(Ids(out, sorted::combine(op, left.ids(), right.ids(), out)));
}

}  // namespace venn
