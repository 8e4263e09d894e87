#include "venn/core/strings/string_table.h"

#include <optional>

namespace venn {

namespace {

// The most members in a segment that is built whole.
constexpr size_t kMostBuilt = 2 * kSegmentLoad;

// The least depth at which two hashes lie in different ranges, or else the greatest that leaves a
// tag.
unsigned depth_that_parts(uint64_t one, uint64_t other) {
  return static_cast<unsigned>(std::countl_zero((one ^ other) | range_mask(47))) + 1;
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

void StringTable::Builder::append(const StringBlock& block) {
  if (block.empty() || share(block)) return;
  queue_.erase(queue_.begin(), queue_.begin() + static_cast<ptrdiff_t>(built_));
  rough_end_ -= std::min(rough_end_, std::exchange(built_, 0));
  queue_.insert(queue_.end(), block.members.begin(), block.members.end());
  if (block.known_bits != StringBlock::kWholeHash) {
    known_bits_ = rough_end_ == 0 ? block.known_bits : std::min(known_bits_, block.known_bits);
    rough_end_ = queue_.size();
  }
  while (pending().size() > kMostBuilt) build_one(0);
}

void StringTable::Builder::finish() {
  if (queue_.empty() && table_.size() == 0) return;
  while (!is_complete_) build_one(0);
}

bool StringTable::Builder::share(const StringBlock& block) {
  if (block.whole_segment_of == nullptr) return false;
  const uint64_t hash = block.members.front().hash;
  Shared<StringSegment> segment = block.whole_segment_of->directory_.share(hash);
  const uint64_t start = range_start(hash, segment->depth());
  while (next_hash_ != start) build_one(depth_that_parts(next_hash_, start));
  store(std::move(segment));
  return true;
}

void StringTable::Builder::build_one(unsigned least_depth) {
  Cut cut = widest_cut(least_depth, kSegmentLoad);
  const auto lacks_bits = [&] { return built_ < rough_end_ && cut.depth + 16 > known_bits_; };
  // A union's segment would be half as wide as its inputs', and need one more bit of each hash
  // than they store. A segment of twice the usual size saves hashing them all.
  if (lacks_bits()) cut = widest_cut(least_depth, kMostBuilt);
  if (lacks_bits()) {
    StringBlock{pending().first(rough_end_ - built_), known_bits_, &table_.hasher()}
        .complete_hashes();
    rough_end_ = 0;
    cut = widest_cut(least_depth, kSegmentLoad);
  }
  const std::span<const Stored> members = pending().first(cut.count);
  store(Shared<StringSegment>::make(cut.depth, members, cut.bytes));
  built_ += cut.count;
}

// The widest aligned range that starts at `next_hash_` and whose members fit one segment.
StringTable::Builder::Cut StringTable::Builder::widest_cut(unsigned least_depth,
                                                           size_t most_members) const {
  const std::span<const Stored> members = std::span(queue_).subspan(built_);
  Cut cut{std::max(least_depth, static_cast<unsigned>(64 - std::countr_zero(next_hash_))), 0, 0};
  if (members.size() > most_members)
    cut.depth = std::max(cut.depth, depth_that_parts(next_hash_, members[most_members].hash));
  for (;; ++cut.depth) {
    const uint64_t last = next_hash_ | range_mask(cut.depth);
    const std::span inside(members.begin(),
                           std::ranges::upper_bound(members, last, {}, &Stored::hash));
    cut.count = inside.size();
    cut.bytes = record_bytes(inside);
    if (cut.bytes <= StringSegment::kSplitBytes) return cut;
  }
}

void StringTable::Builder::store(Shared<StringSegment> segment) {
  const uint64_t start = std::exchange(next_hash_, (next_hash_ | range_mask(segment->depth())) + 1);
  table_.directory_.append(start, std::move(segment));
  is_complete_ = next_hash_ == 0;
}

}  // namespace venn
