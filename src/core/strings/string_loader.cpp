#include "venn/core/strings/string_loader.h"

#include <algorithm>
#include <numeric>

namespace venn {
namespace {

constexpr size_t kMembersInAPile = 2048;

}  // namespace

StringLoader::StringLoader(StringTable& table, size_t expected)
    : hasher_(table.hasher()),
      builder_(table),
      depth_(static_cast<unsigned>(std::bit_width(expected / kMembersInAPile))),
      piles_(size_t{1} << depth_) {}

StringLoader::~StringLoader() {
  for (Pile& pile : piles_) release(pile);
}

void StringLoader::add(std::string_view member) {
  const uint64_t hash = hasher_(member);
  Pile& pile = piles_[pile_of(hash)];
  const size_t end = pile.used + StringSegment::record_size(member);
  if (end > pile.records.capacity()) pile.records.resize(end + (end / 2) + 256);
  if (member.size() > StringSegment::kMaxInline) {
    LongString* const outside = LongString::make({hash, member});
    outside->hold();
    member = outside->text();
    has_long_members_ = true;
  }
  StringSegment::write_record(&pile.records[pile.used], member);
  pile.used = end;
  prefetch(pile.records.data() + std::min(end + kCacheLine, pile.records.capacity()));
}

bool StringLoader::step() {
  const std::span<Hashed> members = sort(read(piles_[built_]));
  const auto repeats = std::ranges::unique(members, [](const Hashed& left, const Hashed& right) {
    return left.hash == right.hash && left.text == right.text;
  });
  builder_.append(members.first(members.size() - repeats.size()));
  if (++built_ == piles_.size()) {
    builder_.finish();
    return false;
  }
  // The builder still points into the piles from which it has not yet made segments.
  while (released_ < pile_of(builder_.next_hash())) release(piles_[released_++]);
  return true;
}

std::span<const Hashed> StringLoader::read(const Pile& pile) {
  unsorted_.clear();
  for (size_t at = 0; at < pile.used; at += StringSegment::record_size(unsorted_.back().text))
    unsorted_.emplace_back().text = StringSegment::text_of(&pile.records[at]);
  StringSegment::hash_stored(unsorted_, hasher_, has_long_members_);
  return unsorted_;
}

// Hashes are spread evenly, so a counting sort by their next bits leaves little to put right.
std::span<Hashed> StringLoader::sort(std::span<const Hashed> members) {
  const auto bits = static_cast<unsigned>(std::bit_width(members.size())) + 1;
  const auto digit_of = [&](const Hashed& member) {
    return (member.hash << depth_) >> (64 - bits);
  };
  places_.assign(size_t{1} << bits, 0);
  for (const Hashed& member : members) ++places_[digit_of(member)];
  std::exclusive_scan(places_.begin(), places_.end(), places_.begin(), uint32_t{0});
  const std::span sorted(sorted_.ensure(members.size()), members.size());
  for (const Hashed& member : members) sorted[places_[digit_of(member)]++] = member;
  for (size_t i = 1; i < sorted.size(); ++i) {
    for (size_t j = i; j > 0 && sorted[j] < sorted[j - 1]; --j) std::swap(sorted[j], sorted[j - 1]);
  }
  return sorted;
}

void StringLoader::release(Pile& pile) const {
  for (size_t at = 0; has_long_members_ && at < pile.used;) {
    const std::string_view member = StringSegment::text_of(&pile.records[at]);
    at += StringSegment::record_size(member);
    if (member.size() > StringSegment::kMaxInline) LongString::holding(member)->release();
  }
  pile = {};
}

}  // namespace venn
