#include "venn/core/strings/string_loader.h"

#include <algorithm>
#include <numeric>

namespace venn {
namespace {

constexpr size_t kMembersInAPile = 4096;

[[gnu::always_inline]] inline bool precedes(const Stored& left, const Stored& right) {
  if (left.hash != right.hash) return left.hash < right.hash;
  return !record::same(left.record, right.record) && left.text() < right.text();
}

std::span<Stored> without_repeats(std::span<Stored> sorted) {
  size_t kept = std::min<size_t>(sorted.size(), 1);
  for (const Stored member : sorted.subspan(kept)) {
    const Stored& last = sorted[kept - 1];
    if (member.hash != last.hash || !record::same(member.record, last.record))
      sorted[kept++] = member;
  }
  return sorted.first(kept);
}

}  // namespace

StringLoader::StringLoader(StringTable& table, size_t expected)
    : hasher_(table.hasher()),
      builder_(table),
      expected_(expected),
      depth_(static_cast<unsigned>(std::bit_width(expected / kMembersInAPile))),
      piles_(size_t{1} << depth_) {}

StringLoader::~StringLoader() {
  release(hand_);
  for (Pile& pile : piles_) release(pile);
}

void StringLoader::add(std::string_view member) {
  const uint64_t hash = hasher_(member);
  has_long_members_ |= member.size() > record::kMaxInline;
  const size_t end = hand_.used + record::size_for(member);
  record::write(hand_.records.ensure(end + record::kReach) + hand_.used, {hash, member});
  hand_.used = end;
  prefetch(targets_[in_hand_++] = &piles_[pile_of(hash)]);
  if (in_hand_ == targets_.size()) deal();
}

void StringLoader::deal() {
  const auto targets = std::span(targets_).first(std::exchange(in_hand_, 0));
  added_ += targets.size();
  bytes_ += std::exchange(hand_.used, 0);
  for (const Pile* pile : targets) prefetch(pile->records.data() + pile->used);
  const char* next = hand_.records.data();
  for (Pile* pile : targets) {
    const size_t size = record::size_of(next);
    if (pile->used + size + record::kReach > pile->records.capacity())
      grow(*pile, pile->used + size);
    record::copy(&pile->records[pile->used], next);
    pile->used += size;
    next += size;
  }
}

// Once there is enough to judge by, a pile goes straight to its likely size. Every size that all
// the piles pass through is fresh memory, which costs more to touch than the rest of the work
// together.
void StringLoader::grow(Pile& pile, size_t needed) const {
  const bool can_judge = added_ > expected_ / 32;
  const size_t likely = can_judge ? ((bytes_ / added_) + 1) * (expected_ >> depth_) : 0;
  const size_t step = can_judge ? needed / 4 : needed;
  pile.records.resize(std::max(needed + step, likely) + record::kReach + kCacheLine);
}

bool StringLoader::step() {
  deal();
  const std::span<Stored> members = sort(read(piles_[built_]));
  builder_.append({without_repeats(members)});
  if (++built_ == piles_.size()) {
    builder_.finish();
    return false;
  }
  // The builder still points into the piles from which it has not yet made segments.
  while (released_ < pile_of(builder_.next_hash())) release(piles_[released_++]);
  return true;
}

std::span<const Stored> StringLoader::read(const Pile& pile) {
  unsorted_.clear();
  for (size_t at = 0; at < pile.used; at += record::size_of(&pile.records[at]))
    unsorted_.push_back({record::hashed(&pile.records[at], hasher_).hash, &pile.records[at]});
  return unsorted_;
}

// Hashes are spread evenly, so a counting sort by their next bits leaves little to put right.
std::span<Stored> StringLoader::sort(std::span<const Stored> members) {
  const auto bits = static_cast<unsigned>(std::bit_width(members.size())) + 1;
  const auto digit_of = [&](const Stored& member) {
    return (member.hash << depth_) >> (64 - bits);
  };
  places_.assign(size_t{1} << bits, 0);
  for (const Stored& member : members) ++places_[digit_of(member)];
  std::exclusive_scan(places_.begin(), places_.end(), places_.begin(), uint32_t{0});
  const std::span sorted(sorted_.ensure(members.size()), members.size());
  for (const Stored& member : members) sorted[places_[digit_of(member)]++] = member;
  for (size_t i = 1; i < sorted.size(); ++i) {
    for (size_t j = i; j > 0 && precedes(sorted[j], sorted[j - 1]); --j)
      std::swap(sorted[j], sorted[j - 1]);
  }
  return sorted;
}

void StringLoader::release(Pile& pile) const {
  for (size_t at = 0; has_long_members_ && at < pile.used;
       at += record::size_of(&pile.records[at])) {
    if (record::is_long(&pile.records[at])) record::long_string_of(&pile.records[at]).release();
  }
  pile = {};
}

}  // namespace venn
