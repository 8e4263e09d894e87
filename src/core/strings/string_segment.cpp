#include "venn/core/strings/string_segment.h"

namespace venn {

StringSegment::StringSegment(unsigned depth, std::span<const Stored> members)
    : StringSegment(depth, members, record_bytes(members)) {}

// A segment that is built large may grow a little before it splits. Otherwise each of the first
// writes to a computed set would split one.
StringSegment::StringSegment(unsigned depth, std::span<const Stored> members, size_t bytes)
    : depth_(static_cast<uint16_t>(depth)),
      most_members_(static_cast<uint16_t>(std::max(kSegmentLoad, members.size() * 17 / 16))),
      arena_(bytes + record::kReach),
      used_(static_cast<uint32_t>(bytes)) {
  char* const arena = arena_.data();
  index_.assign(members.size(), [this, depth, arena, out = arena, next = members.data()]() mutable {
    const Stored member = *next++;
    if (record::is_long(member.record)) [[unlikely]] {
      LongString& shared = record::long_string_of(member.record);
      shared.hold();
      long_bytes_ += allocated_size(&shared);
    }
    const auto offset = static_cast<uint32_t>(out - arena);
    out = record::copy(out, member.record);
    return Index::make_slot(tag_at(member.hash, depth), offset);
  });
}

template <typename Visit>
void StringSegment::for_each_long(Visit&& visit) const {
  if (long_bytes_ == 0) return;
  index_.for_each(0, index_.end(), [&](uint32_t slot) {
    if (record::is_long(record(slot))) visit(record::long_string_of(record(slot)));
  });
}

StringSegment::StringSegment(const StringSegment& other)
    : Shareable(other),
      depth_(other.depth_),
      most_members_(other.most_members_),
      index_(other.index_),
      arena_(other.arena_.capacity()),
      used_(other.used_),
      garbage_(other.garbage_),
      long_bytes_(other.long_bytes_) {
  std::copy_n(other.arena_.data(), used_, arena_.data());
  for_each_long([](LongString& member) { member.hold(); });
}

StringSegment::~StringSegment() {
  for_each_long([](LongString& member) { member.release(); });
}

void StringSegment::prefetch_items(size_t first, size_t last) const {
  if (last - first >= index_.end() / 4) {
    prefetch_all();
  } else {
    index_.for_each(first, last, [&](uint32_t slot) { prefetch(record(slot)); });
  }
}

void StringSegment::insert(size_t position, const Hashed& member, const Hasher& hasher) {
  const uint16_t wanted = tag(member.hash);
  // Members that share a tag are ordered too, so that algebra can merge without sorting.
  for (; position > 0 && Index::has_tag(index_[position - 1], wanted); --position) {
    if (record::hashed(record(index_[position - 1]), hasher) < member) break;
  }
  const size_t bytes = record::size_for(member.text);
  make_room(bytes);
  char* const added = &arena_[used_];
  record::write(added, member);
  if (member.text.size() > record::kMaxInline)
    long_bytes_ += allocated_size(&record::long_string_of(added));
  index_.insert(position, Index::make_slot(wanted, used_));
  used_ += static_cast<uint32_t>(bytes);
}

void StringSegment::erase(size_t position) {
  const char* const erased = record(index_[position]);
  garbage_ += static_cast<uint32_t>(record::size_of(erased));
  if (record::is_long(erased)) {
    long_bytes_ -= allocated_size(&record::long_string_of(erased));
    record::long_string_of(erased).release();
  }
  index_.erase(position);
  if (garbage_ > used_ / 2) compact(0);
}

void StringSegment::make_room(size_t bytes) {
  if (used_ + bytes <= std::min(arena_.capacity() - record::kReach, kMaxArena)) return;
  const size_t spare = bytes + (used_ / 16);
  if (garbage_ > used_ / 16 || used_ + bytes > kMaxArena) {
    compact(spare);
  } else {
    arena_.resize(used_ + spare + record::kReach);
  }
}

void StringSegment::compact(size_t spare) {
  Buffer<char> packed(live_bytes() + spare + record::kReach);
  char* out = packed.data();
  for (size_t position = 0; position < index_.end(); ++position) {
    uint32_t& slot = index_[position];
    if (slot == Index::kEmpty) continue;
    const char* old = record(slot);
    slot = Index::make_slot(Index::tag_of(slot), static_cast<uint32_t>(out - packed.data()));
    out = record::copy(out, old);
  }
  arena_ = std::move(packed);
  used_ -= garbage_;
  garbage_ = 0;
}

void StringSegment::gather(const Hasher& hasher, std::vector<Stored>& members) const {
  prefetch_all();
  const size_t start = members.size();
  members.resize(start + size());
  index_.for_each(0, index_.end(), [&, next = members.data() + start](uint32_t slot) mutable {
    *next++ = {record::hashed(record(slot), hasher).hash, record(slot)};
  });
}

}  // namespace venn
