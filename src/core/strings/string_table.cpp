#include "venn/core/strings/string_table.h"

#include <optional>

namespace venn {
namespace {

// How many of the leading members fit one segment.
size_t fitting_count(std::span<const Hashed> members) {
  constexpr size_t kMaxCount = HashDirectory<StringSegment>::kSplitLoad;
  size_t count = 0;
  for (size_t bytes = 0; count < std::min(members.size(), kMaxCount); ++count) {
    bytes += StringSegment::record_size(members[count].text);
    if (bytes > kMaxCount * StringSegment::kBytesPerLoad) break;
  }
  return count;
}

}  // namespace

// These look before they edit, so that a write that changes nothing copies nothing.
bool StringTable::insert(const Hashed& member) {
  std::optional<size_t> position;
  if (size() != 0) {
    const StringSegment& home = segment(member.hash);
    position = home.find(member);
    if (home.holds_at(*position, member.hash)) return false;
  }
  directory_.insert(member.hash, [&](StringSegment& home) {
    home.insert(position ? *position : home.find(member), member, hasher());
  });
  return true;
}

bool StringTable::erase(const Hashed& member) {
  if (size() == 0) return false;
  const StringSegment& home = segment(member.hash);
  const size_t position = home.find(member);
  if (!home.holds_at(position, member.hash)) return false;
  directory_.erase(member.hash, [&](StringSegment& edited) { edited.erase(position); });
  return true;
}

std::string_view StringTable::pick(Random& random) const {
  const StringSegment& chosen = directory_.pick_segment(random);
  return chosen.text(chosen.index().pick(random));
}

void StringTable::Builder::append(std::span<const Hashed> members) {
  pending_.insert(pending_.end(), members.begin(), members.end());
  if (pending_.size() > HashDirectory<StringSegment>::kSplitLoad) build_segments(false);
}

void StringTable::Builder::finish() {
  if (!pending_.empty() || table_.size() != 0) build_segments(true);
}

// Each segment takes the widest aligned range that starts at `next_hash_` and leaves out the
// first member that would not fit.
void StringTable::Builder::build_segments(bool finishing) {
  std::span<const Hashed> rest = pending_;
  do {
    if (!finishing && rest.size() <= HashDirectory<StringSegment>::kSplitLoad) break;
    const size_t fitting = fitting_count(rest);
    auto depth = static_cast<unsigned>(64 - std::countr_zero(next_hash_));
    if (fitting < rest.size()) {
      depth = std::max(
          depth, static_cast<unsigned>(std::countl_zero(next_hash_ ^ rest[fitting].hash)) + 1);
    }
    const uint64_t last_hash = next_hash_ | range_mask(depth);
    const auto end = std::ranges::upper_bound(rest, last_hash, {}, &Hashed::hash);
    table_.directory_.append(next_hash_,
                             Shared<StringSegment>::make(depth, std::span(rest.begin(), end)));
    rest = {end, rest.end()};
    next_hash_ = last_hash + 1;
  } while (next_hash_ != 0);
  pending_.erase(pending_.begin(), pending_.end() - std::ssize(rest));
}

}  // namespace venn
