#include "venn/core/algebra/id_kernels.h"

#include <array>

#include "venn/core/wide_vectors.h"

namespace venn {
namespace {

using Ids = std::span<const uint64_t>;
using Bitmap = std::array<uint64_t, kChunkWords>;

VENN_WIDE_VECTORS size_t combine_bitmaps(Operator op, const uint64_t* left, const uint64_t* right,
                                         uint64_t* __restrict out) {
  const auto mask = [](bool keep) { return keep ? UINT64_MAX : 0; };
  const uint64_t left_only = mask(keeps_left_only(op));
  const uint64_t shared = mask(keeps_shared(op));
  const uint64_t right_only = mask(keeps_right_only(op));
  for (size_t i = 0; i < kChunkWords; ++i) {
    out[i] = (left[i] & ~right[i] & left_only) | (left[i] & right[i] & shared) |
             (~left[i] & right[i] & right_only);
  }
  size_t count = 0;
  for (size_t i = 0; i < kChunkWords; ++i) count += static_cast<size_t>(std::popcount(out[i]));
  return count;
}

const uint64_t* as_bitmap(const IdBlock& block, Bitmap& space) {
  if (block.is_dense()) return block.bitmap().data();
  space.fill(0);
  for (const uint64_t id : block.ids()) space[word_of(id)] |= bit_of(id);
  return space.data();
}

// These write their result at `out` and return its end.

uint64_t* merge_lists(Operator op, Ids left, Ids right, uint64_t* out) {
  size_t i = 0;
  size_t j = 0;
  while (i < left.size() && j < right.size()) {
    const uint64_t a = left[i];
    const uint64_t b = right[j];
    *out = std::min(a, b);
    out += static_cast<size_t>(keeps(op, a <= b, b <= a));
    i += static_cast<size_t>(a <= b);
    j += static_cast<size_t>(b <= a);
  }
  if (keeps_left_only(op)) out = std::ranges::copy(left.subspan(i), out).out;
  if (keeps_right_only(op)) out = std::ranges::copy(right.subspan(j), out).out;
  return out;
}

template <typename IsPresent>
uint64_t* keep_each(Operator op, Ids candidates, uint64_t* out, IsPresent is_present) {
  for (const uint64_t id : candidates) {
    *out = id;
    out += static_cast<size_t>(is_present(id) == keeps_shared(op));
  }
  return out;
}

uint64_t* filter_list(Operator op, Ids candidates, const IdBlock& block, uint64_t* out) {
  if (block.is_dense()) {
    return keep_each(op, candidates, out, [&](uint64_t id) {
      return chunk_start(id) == block.start() && (block.bitmap()[word_of(id)] & bit_of(id)) != 0;
    });
  }
  const Ids ids = block.ids().subspan(ids_below(block.ids(), candidates.front()));
  if (candidates.size() * 8 > ids_through(ids, candidates.back()))
    return merge_lists(op, candidates, ids, out);
  return keep_each(op, candidates, out, [&](uint64_t id) {
    const size_t rank = ids_below(ids, id);
    return rank < ids.size() && ids[rank] == id;
  });
}

// `front` may be the result of an earlier call with this scratch space.
Ids join(Ids front, Ids back, IdKernels::Scratch& scratch) {
  const bool is_in_place = front.data() == scratch.data();
  uint64_t* const out = scratch.ensure(front.size() + back.size());
  if (!is_in_place) std::ranges::copy(front, out);
  return {out, std::ranges::copy(back, out + front.size()).out};
}

// Passes `visit` what remains of each leaf at or after `position`, a chunk's start, for as long as
// it returns true.
template <typename Visit>
void visit_leaves(const IdTable& table, uint64_t position, Visit&& visit) {
  for (size_t index = table.leaf_for(position); index < table.leaf_count(); ++index) {
    const IdBlock leaf = table.leaf(index);
    if ((leaf.is_dense() ? leaf.start() : leaf.ids().back()) < position) continue;
    const bool is_whole = leaf.is_dense() || leaf.ids().front() >= position;
    if (!visit(is_whole ? leaf : IdBlock(leaf.ids().subspan(ids_below(leaf.ids(), position)))))
      return;
  }
}

}  // namespace

std::optional<Window> IdKernels::next_window(std::span<const Table* const> tables,
                                             uint64_t position, size_t share) {
  constexpr uint64_t kNone = UINT64_MAX;  // no chunk starts here
  uint64_t first = kNone;
  uint64_t last = UINT64_MAX;
  uint64_t first_bitmap = kNone;
  for (const Table* table : tables) {
    visit_leaves(*table, position, [&, wanted = share](const IdBlock& leaf) mutable {
      if (leaf.is_dense()) {
        first_bitmap = std::min(first_bitmap, leaf.start());
        return false;
      }
      first = std::min(first, chunk_start(leaf.ids().front()));
      if (leaf.size() >= wanted) last = std::min(last, chunk_last(leaf.ids()[wanted - 1]));
      wanted -= std::min(wanted, leaf.size());
      return wanted > 0;
    });
  }
  if (first < first_bitmap)
    return Window{first, first_bitmap == kNone ? last : std::min(last, first_bitmap - 1)};
  if (first_bitmap == kNone) return {};
  return Window{first_bitmap, chunk_last(first_bitmap)};
}

IdBlock IdKernels::read(const Table& table, Window window, Scratch& scratch) {
  IdBlock found;
  visit_leaves(table, window.first, [&](const IdBlock& leaf) {
    if (leaf.is_dense()) {
      if (leaf.start() <= window.last) found = leaf;
      return false;
    }
    const Ids inside = leaf.ids().first(ids_through(leaf.ids(), window.last));
    if (!inside.empty())
      found = IdBlock(found.empty() ? inside : join(found.ids(), inside, scratch));
    return inside.size() == leaf.size();
  });
  return found;
}

IdBlock IdKernels::filter(Operator op, IdBlock candidates, const Table& table, Window window,
                          Scratch& scratch) {
  if (candidates.is_dense())
    return combine(op, candidates, read(table, window, scratch), window, scratch);
  uint64_t* const start = scratch.ensure(candidates.size() + 1);
  uint64_t* out = start;
  for (Ids rest = candidates.ids(); !rest.empty();) {
    const size_t leaf = table.leaf_for(rest.front());
    const size_t count = ids_through(rest, table.leaf_limit(leaf));
    out = filter_list(op, rest.first(count), table.leaf(leaf), out);
    rest = rest.subspan(count);
  }
  return IdBlock({start, out});
}

IdBlock IdKernels::combine(Operator op, IdBlock left, IdBlock right, Window window,
                           Scratch& scratch) {
  if (right.empty()) return keeps_left_only(op) ? left : IdBlock();
  if (left.empty()) return keeps_right_only(op) ? right : IdBlock();

  const bool one_chunk = window.last == chunk_last(window.first);
  if (left.is_dense() || right.is_dense() ||
      (one_chunk && left.size() + right.size() > kChunkWords)) {
    Bitmap left_space;
    Bitmap right_space;
    uint64_t* out = scratch.ensure(kChunkWords);
    return {out, window.first,
            combine_bitmaps(op, as_bitmap(left, left_space), as_bitmap(right, right_space), out)};
  }
  uint64_t* out = scratch.ensure(left.size() + right.size());
  return IdBlock({out, merge_lists(op, left.ids(), right.ids(), out)});
}

}  // namespace venn
