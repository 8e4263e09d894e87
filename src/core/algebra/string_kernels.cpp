#include "venn/core/algebra/string_kernels.h"

#include "venn/core/algebra/string_pairs.h"
#include "venn/core/strings/segment_kernels.h"
#include "venn/core/strings/segment_pass.h"

namespace venn {
namespace {

// The depth of the narrowest aligned range that is as wide as the window.
unsigned depth_of(Window window) {
  return static_cast<unsigned>(std::countl_zero(window.last - window.first));
}

// The slots whose tags fall in the window.
std::span<const uint32_t> slots_in(const StringSegment& segment, Window window) {
  const StringSegment::Index& index = segment.index();
  const uint16_t first = segment.tag(window.first);
  const uint16_t last = segment.tag(window.last);
  const size_t begin = first == 0 ? 0 : index.lower_bound(first);
  const size_t end =
      last == UINT16_MAX ? index.end() : index.lower_bound(static_cast<uint16_t>(last + 1));
  return {index.data() + begin, end - begin};
}

// For too few slots to repay the kernel `unpack_slots`, which requests the whole arena.
size_t unpack_few(const StringSegment& segment, std::span<const uint32_t> slots, uint64_t prefix,
                  Stored* out) {
  size_t count = 0;
  for (const uint32_t slot : slots) {
    const bool is_occupied = slot != StringSegment::Index::kEmpty;
    const uint64_t tag = StringSegment::Index::tag_of(slot);
    out[count] = {prefix | (tag << (48 - segment.depth())),
                  segment.record(slot * uint32_t{is_occupied})};
    prefetch(out[count].record);
    count += static_cast<size_t>(is_occupied);
  }
  return count;
}

// Hashes a block's members if that is cheaper than going without.
void sharpen_against(StringBlock& block, const StringBlock& other, Window window) {
  // A false tie costs about as much as 16 hashes.
  const auto others = static_cast<unsigned>(std::bit_width(other.size()));
  const bool ties_often = block.known_bits < depth_of(window) + others + 4;
  // The result knows only the bits that both do.
  const bool would_blunt = block.known_bits < other.known_bits && block.size() < other.size() / 2;
  if (ties_often || would_blunt) block.complete_hashes();
}

}  // namespace

std::optional<Window> StringKernels::next_window(std::span<const Table* const> tables,
                                                 uint64_t position, size_t share) {
  size_t members = 0;
  unsigned depth = 0;
  for (const Table* table : tables) {
    members += table->size();
    depth = std::max(depth, table->segment(position).depth());
  }
  depth = std::max(depth, static_cast<unsigned>(std::bit_width(members / (share * tables.size()))));
  return Window{position, position | range_mask(depth)};
}

StringBlock StringKernels::read(const Table& table, Window window, Scratch& scratch) {
  const StringSegment& segment = table.segment(window.first);
  const uint64_t prefix = range_start(window.first, segment.depth());
  const uint64_t last = prefix | range_mask(segment.depth());
  const std::span<const uint32_t> slots = slots_in(segment, window);
  Stored* const out = scratch.ensure(slots.size() + SegmentKernels::kSlack);
  const size_t count =
      slots.size() < segment.index().end() / 3
          ? unpack_few(segment, slots, prefix, out)
          : segment_kernels().unpack_slots({segment, table.segment(last + 1)}, slots, prefix, out);
  Block block{{out, count}, segment.depth() + 16, &table.hasher()};
  if (window.first == prefix && window.last == last) block.whole_segment_of = &table;

  const bool cuts_a_tag = ((window.first | ~window.last) & ~block.known_mask()) != 0;
  if (cuts_a_tag) {
    block.complete_hashes();
    block.members = {std::ranges::lower_bound(block.members, window.first, {}, &Stored::hash),
                     std::ranges::upper_bound(block.members, window.last, {}, &Stored::hash)};
  }
  return block;
}

StringBlock StringKernels::filter(Operator op, Block candidates, const Table& table, Window window,
                                  Scratch& scratch) {
  constexpr size_t kShortestRun = 8;
  if (candidates.empty()) return candidates;
  Stored* const out = scratch.ensure(candidates.size());
  const unsigned depth = table.segment(window.first).depth();
  const size_t segments = size_t{1} << (depth - std::min(depth, depth_of(window)));
  Stored* const end = candidates.size() < kShortestRun * segments
                          ? filter_scattered(candidates, table, keeps_shared(op), out)
                          : filter_by_segments(candidates, table, keeps_shared(op), out);
  const std::span members(out, end);
  if (members.size() != candidates.size()) candidates.whole_segment_of = nullptr;
  candidates.members = members;
  return candidates;
}

StringBlock StringKernels::combine(Operator op, Block left, Block right, Window window,
                                   Scratch& scratch) {
  if (right.empty()) return keeps_left_only(op) ? left : right;
  if (left.empty()) return keeps_right_only(op) ? right : left;
  sharpen_against(left, right, window);
  sharpen_against(right, left, window);
  Stored* const out = scratch.ensure(left.size() + right.size());
  Block merged{{out, merge_strings(op, left, right, out)},
               std::min(left.known_bits, right.known_bits),
               left.hasher};
  // These results contain the left block or lie within it, so one of its size is the same.
  if (op != Operator::kSymmetricDifference && merged.size() == left.size()) {
    merged.whole_segment_of = left.whole_segment_of;
  } else if (op == Operator::kUnion && merged.size() == right.size()) {
    merged.whole_segment_of = right.whole_segment_of;
  }
  return merged;
}

}  // namespace venn
