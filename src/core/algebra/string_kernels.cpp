#include "venn/core/algebra/string_kernels.h"

#include <array>

namespace venn {
namespace {

constexpr size_t kGroup = 256;

// Separate passes, so that neither waits for memory or branches on whether a member is present.
// `segment_of(hash)` is the table's segment for a hash.
template <typename SegmentOf>
void find_present(std::span<const Hashed> group, SegmentOf segment_of, std::span<bool> present) {
  struct Match {
    const char* record;
    size_t candidate;
  };
  std::array<Match, kGroup> matches;
  size_t match_count = 0;
  for (size_t i = 0; i < group.size(); ++i) {
    const StringSegment& segment = segment_of(group[i].hash);
    const uint16_t tag = segment.tag(group[i].hash);
    const uint32_t slot = segment.index()[segment.index().lower_bound(tag)];
    const bool tagged = StringSegment::Index::has_tag(slot, tag);
    const char* record = segment.record(slot & -static_cast<uint32_t>(tagged));
    prefetch(record);
    matches[match_count] = {record, i};
    match_count += static_cast<size_t>(tagged);
  }
  std::ranges::fill(present, false);
  for (const auto [record, candidate] : std::span(matches).first(match_count)) {
    const Hashed& member = group[candidate];
    present[candidate] = same_bytes(StringSegment::text_of(record), member.text) ||
                         segment_of(member.hash).contains(member);
  }
}

// Takes members with equal hashes for equal, and so has no branch to mispredict. Null if a pair of
// them turns out to differ.
Hashed* merge_by_hash(Operator op, StringKernels::Block& left, StringKernels::Block& right,
                      Hashed* out) {
  std::array<std::array<const Hashed*, 2>, kGroup> pairs;
  size_t pair_count = 0;
  const Hashed* a = left.data();
  const Hashed* b = right.data();
  for (size_t steps = std::min({left.size(), right.size(), kGroup}); steps > 0; --steps) {
    const bool take_left = a->hash <= b->hash;
    const bool take_right = b->hash <= a->hash;
    pairs[pair_count] = {a, b};
    pair_count += static_cast<size_t>(a->hash == b->hash);
    *out = *(take_left ? a : b);
    out += static_cast<size_t>(keeps(op, take_left, take_right));
    a += static_cast<size_t>(take_left);
    b += static_cast<size_t>(take_right);
  }
  for (const auto& [one, other] : std::span(pairs).first(pair_count)) {
    if (!same_bytes(one->text, other->text)) return nullptr;
  }
  left = left.subspan(static_cast<size_t>(a - left.data()));
  right = right.subspan(static_cast<size_t>(b - right.data()));
  return out;
}

Hashed* merge_one(Operator op, StringKernels::Block& left, StringKernels::Block& right,
                  Hashed* out) {
  const bool take_left = !(right.front() < left.front());
  const bool take_right = !(left.front() < right.front());
  if (keeps(op, take_left, take_right)) *out++ = take_left ? left.front() : right.front();
  left = left.subspan(take_left ? 1 : 0);
  right = right.subspan(take_right ? 1 : 0);
  return out;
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

StringKernels::Block StringKernels::read(const Table& table, Window window, Scratch& scratch) {
  return table.segment(window.first).gather(table.hasher(), window.first, window.last, scratch);
}

StringKernels::Block StringKernels::filter(Operator op, Block candidates, const Table& table,
                                           Window /*window*/, Scratch& scratch) {
  Hashed* out = scratch.ensure(candidates.size());
  size_t count = 0;
  std::array<bool, kGroup> present;
  const StringSegment* warm = nullptr;
  while (!candidates.empty()) {
    const Block group = candidates.first(std::min(candidates.size(), kGroup));
    const StringSegment& first = table.segment(group.front().hash);
    if (&first == &table.segment(group.back().hash)) {
      if (group.size() >= first.index().size() / 8 && std::exchange(warm, &first) != &first)
        first.prefetch_all();
      find_present(group, [&](uint64_t) -> const StringSegment& { return first; }, present);
    } else {
      for (const Hashed& member : group) table.prefetch_index(member.hash);
      find_present(
          group, [&](uint64_t hash) -> const StringSegment& { return table.segment(hash); },
          present);
    }
    for (size_t i = 0; i < group.size(); ++i) {
      out[count] = group[i];
      count += static_cast<size_t>(present[i] == keeps_shared(op));
    }
    candidates = candidates.subspan(group.size());
  }
  return {out, count};
}

StringKernels::Block StringKernels::combine(Operator op, Block left, Block right, Window /*window*/,
                                            Scratch& scratch) {
  Hashed* const start = scratch.ensure(left.size() + right.size());
  Hashed* out = start;
  while (!left.empty() && !right.empty()) {
    Hashed* const merged = merge_by_hash(op, left, right, out);
    out = merged != nullptr ? merged : merge_one(op, left, right, out);
  }
  if (keeps_left_only(op)) out = std::ranges::copy(left, out).out;
  if (keeps_right_only(op)) out = std::ranges::copy(right, out).out;
  return {start, out};
}

}  // namespace venn
