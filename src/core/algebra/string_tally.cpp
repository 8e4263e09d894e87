#include "venn/core/algebra/string_tally.h"

#include <algorithm>

namespace venn {
namespace {

// A window holds from half of this to all of it, repeats included.
constexpr size_t kStringsInAWindow = 4096;
// A table is dealt unless it has this many members for each window.
constexpr size_t kStringsWorthAVisit = 4;

unsigned window_depth(std::span<const StringTable* const> tables) {
  size_t total = 0;
  for (const StringTable* table : tables) total += table->size();
  return static_cast<unsigned>(std::bit_width(total / kStringsInAWindow));
}

Window rest_of_segment(const StringTable& table, uint64_t position) {
  return {position, position | range_mask(table.segment(position).depth())};
}

}  // namespace

StringTally::StringTally(std::span<const StringTable* const> tables)
    : hasher_(tables.front()->hasher()), depth_(window_depth(tables)) {
  for (const StringTable* table : tables)
    (table->size() < kStringsWorthAVisit << depth_ ? undealt_ : visited_).push_back(table);
  if (!undealt_.empty()) piles_.resize(size_t{1} << depth_);
}

bool StringTally::step() {
  counted_.clear();
  slots_.clear();
  if (!undealt_.empty()) {
    deal_some();
    return true;
  }
  if ((next_window_ >> depth_) != 0) return false;
  gathered_.clear();
  if (!piles_.empty()) gathered_ = std::move(piles_[next_window_]);
  const uint64_t first = (uint64_t{next_window_++} << 1) << (63 - depth_);
  const Window window{first, first | range_mask(depth_)};
  for (const StringTable* table : visited_) gather(*table, window);
  // Only now, when the records that were requested have arrived.
  StringBlock{gathered_, 0, &hasher_}.complete_hashes();
  count_gathered();
  return true;
}

void StringTally::deal_some() {
  constexpr size_t kVisitWork = 16;
  for (size_t work = 0; work < kStringsInAWindow / 4 && !undealt_.empty(); work += kVisitWork) {
    const StringTable& table = *undealt_.back();
    const Window window = rest_of_segment(table, dealing_from_);
    StringBlock block = StringKernels::read(table, window, scratch_);
    if (block.known_bits < depth_) block.complete_hashes();
    for (const Stored& member : block.members) piles_[window_of(member.hash)].push_back(member);
    work += block.size();
    dealing_from_ = window.last + 1;
    if (dealing_from_ == 0) undealt_.pop_back();
  }
}

void StringTally::gather(const StringTable& table, Window window) {
  for (uint64_t position = window.first;;) {
    const uint64_t last = std::min(window.last, rest_of_segment(table, position).last);
    const StringBlock block = StringKernels::read(table, {position, last}, scratch_);
    gathered_.insert(gathered_.end(), block.members.begin(), block.members.end());
    if (last == window.last) return;
    position = last + 1;
  }
}

void StringTally::count_gathered() {
  const auto slot_bits = static_cast<unsigned>(std::bit_width(gathered_.size())) + 1;
  // Probes run on into the spare slots, and never wrap around.
  slots_.resize((size_t{1} << slot_bits) + gathered_.size());
  for (const Stored& member : gathered_) {
    uint32_t* slot = &slots_[(member.hash << depth_) >> (64 - slot_bits)];
    for (; *slot != 0; ++slot) {
      const Stored& other = counted_[*slot - 1].member;
      if (other.hash == member.hash && record::same(other.record, member.record)) break;
    }
    if (*slot == 0) {
      counted_.push_back({member, 0});
      *slot = static_cast<uint32_t>(counted_.size());
    }
    ++counted_[*slot - 1].count;
  }
}

StringBlock StringTally::select(Quorum quorum) {
  const auto whole = [](const Stored& member) { return Hashed{member.hash, member.text()}; };
  const auto precedes = [&](const Stored& left, const Stored& right) {
    return left.hash != right.hash ? left.hash < right.hash : whole(left) < whole(right);
  };
  // Without a branch, since no slot's state can be predicted.
  size_t occupied = 0;
  for (const uint32_t slot : slots_) {
    slots_[occupied] = slot;
    occupied += static_cast<size_t>(slot != 0);
  }
  slots_.resize(occupied);
  Stored* const passing = scratch_.ensure(occupied + 1);
  size_t size = 0;
  for (const uint32_t slot : slots_) {
    passing[size] = counted_[slot - 1].member;
    size += static_cast<size_t>(quorum.is_met_by(counted_[slot - 1].count));
  }
  for (size_t i = 1; i < size; ++i) {
    for (size_t place = i; place > 0 && precedes(passing[place], passing[place - 1]); --place)
      std::swap(passing[place], passing[place - 1]);
  }
  return {{passing, size}, StringBlock::kWholeHash, &hasher_};
}

}  // namespace venn
