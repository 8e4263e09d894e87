#include "venn/core/algebra/string_kernels.h"

#include <array>

namespace venn {
namespace {

constexpr size_t kGroup = 256;

// Three passes, so that no pass waits for memory or branches on whether a member is present.
void find_present(std::span<const Hashed> group, const StringTable& table,
                  std::span<bool> present) {
  struct Match {
    const char* record;
    size_t candidate;
  };
  std::array<Match, kGroup> matches;
  size_t match_count = 0;

  // Candidates that fall close together read the index in order, which the processor foresees.
  if (&table.segment(group.front().hash) != &table.segment(group[group.size() / 8].hash)) {
    for (const Hashed& member : group) table.prefetch_index(member.hash);
  }
  for (size_t i = 0; i < group.size(); ++i) {
    const StringSegment& segment = table.segment(group[i].hash);
    const uint16_t tag = segment.tag(group[i].hash);
    const uint32_t slot = segment.index()[segment.index().lower_bound(tag)];
    const bool tagged = StringSegment::Index::has_tag(slot, tag);
    const char* record = segment.record(slot & -static_cast<uint32_t>(tagged));
    prefetch(record);
    matches[match_count] = {record, i};
    match_count += static_cast<size_t>(tagged);
    present[i] = false;
  }
  for (const auto [record, candidate] : std::span(matches).first(match_count)) {
    const Hashed& member = group[candidate];
    present[candidate] =
        same_bytes(StringSegment::text_of(record), member.text) || table.contains(member);
  }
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
  while (!candidates.empty()) {
    const Block group = candidates.first(std::min(candidates.size(), kGroup));
    find_present(group, table, present);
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
  const Hashed* a = left.data();
  const Hashed* b = right.data();
  const Hashed* const a_end = a + left.size();
  const Hashed* const b_end = b + right.size();
  while (a != a_end && b != b_end) {
    bool take_left = a->hash <= b->hash;
    bool take_right = b->hash <= a->hash;
    if (take_left && take_right && !same_bytes(a->text, b->text)) [[unlikely]] {
      take_left = a->text < b->text;
      take_right = !take_left;
    }
    *out = *(take_left ? a : b);
    out += static_cast<size_t>(keeps(op, take_left, take_right));
    a += static_cast<size_t>(take_left);
    b += static_cast<size_t>(take_right);
  }
  if (keeps_left_only(op)) out = std::copy(a, a_end, out);
  if (keeps_right_only(op)) out = std::copy(b, b_end, out);
  return {start, out};
}

}  // namespace venn
