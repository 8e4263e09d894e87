#include "venn/core/strings/string_segment.h"

namespace venn {

StringSegment::StringSegment(unsigned depth, std::span<const Hashed> members) : depth_(depth) {
  size_t bytes = 0;
  for (const Hashed& member : members) bytes += record_size(member.text);
  arena_.resize(bytes);
  used_ = static_cast<uint32_t>(bytes);
  char* const arena = arena_.data();
  index_.assign(
      members.size(), [this, depth, arena, out = arena, next = members.begin()]() mutable {
        const Hashed& member = *next++;
        const char* record = std::exchange(out, adopt(out, member.text));
        return Index::make_slot(tag_at(member.hash, depth), static_cast<uint32_t>(record - arena));
      });
}

template <typename Visit>
void StringSegment::for_each_long(Visit&& visit) const {
  if (long_bytes_ == 0) return;
  index_.for_each(0, index_.end(), [&](uint32_t slot) {
    if (load_byte(record(slot)) == kLongMark) visit(*LongString::holding(text(slot)));
  });
}

StringSegment::StringSegment(const StringSegment& other)
    : Shareable(other),
      depth_(other.depth_),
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

// Writes a record that this segment then holds, and returns its end.
inline char* StringSegment::adopt(char* record, std::string_view stored) {
  if (stored.size() > kMaxInline) [[unlikely]] {
    LongString::holding(stored)->hold();
    long_bytes_ += allocated_size(LongString::holding(stored));
  }
  return write_record(record, stored);
}

void StringSegment::insert(size_t position, const Hashed& member, const Hasher& hasher) {
  const uint16_t wanted = tag(member.hash);
  // Members that share a tag are ordered too, so that algebra can merge without sorting.
  for (; position > 0 && Index::has_tag(index_[position - 1], wanted); --position) {
    const std::string_view before = text(index_[position - 1]);
    if (Hashed{hash_of(before, hasher), before} < member) break;
  }
  make_room(record_size(member.text));
  const bool fits_inline = member.text.size() <= kMaxInline;
  adopt(&arena_[used_], fits_inline ? member.text : LongString::make(member)->text());
  index_.insert(position, Index::make_slot(wanted, used_));
  used_ += static_cast<uint32_t>(record_size(member.text));
}

void StringSegment::erase(size_t position) {
  const std::string_view stored = text(index_[position]);
  garbage_ += static_cast<uint32_t>(record_size(stored));
  if (stored.size() > kMaxInline) {
    long_bytes_ -= allocated_size(LongString::holding(stored));
    LongString::holding(stored)->release();
  }
  index_.erase(position);
  if (garbage_ > used_ / 2) compact(0);
}

void StringSegment::make_room(size_t bytes) {
  if (used_ + bytes <= std::min(arena_.capacity(), kMaxArena)) return;
  const size_t spare = bytes + (used_ / 16);
  if (garbage_ > used_ / 16 || used_ + bytes > kMaxArena) {
    compact(spare);
  } else {
    arena_.resize(used_ + spare);
  }
}

void StringSegment::compact(size_t spare) {
  Buffer<char> packed(live_bytes() + spare);
  char* out = packed.data();
  for (size_t position = 0; position < index_.end(); ++position) {
    uint32_t& slot = index_[position];
    if (slot == Index::kEmpty) continue;
    const char* old = record(slot);
    const size_t size = load_byte(old) == kLongMark ? sizeof(void*) : load_byte(old);
    slot = Index::make_slot(Index::tag_of(slot), static_cast<uint32_t>(out - packed.data()));
    out = copy_bytes(out, {old, 1 + size});
  }
  arena_ = std::move(packed);
  used_ -= garbage_;
  garbage_ = 0;
}

void StringSegment::gather(const Hasher& hasher, std::vector<Hashed>& members) const {
  const size_t start = members.size();
  members.resize(start + index_.size());
  read(hasher, 0, index_.end(), members.data() + start);
}

std::span<const Hashed> StringSegment::gather(const Hasher& hasher, uint64_t first, uint64_t last,
                                              Buffer<Hashed>& scratch) const {
  const size_t begin = index_.lower_bound(tag(first));
  const size_t end = tag(last) == UINT16_MAX
                         ? index_.end()
                         : index_.lower_bound(static_cast<uint16_t>(tag(last) + 1));
  std::span<const Hashed> members = read(hasher, begin, end, scratch.ensure(end - begin));
  // The range may begin or end inside a tag.
  while (!members.empty() && members.front().hash < first) members = members.subspan(1);
  while (!members.empty() && members.back().hash > last)
    members = members.first(members.size() - 1);
  return members;
}

std::span<Hashed> StringSegment::read(const Hasher& hasher, size_t begin, size_t end,
                                      Hashed* out) const {
  prefetch_items(begin, end);
  Hashed* next = out;
  index_.for_each(begin, end, [&](uint32_t slot) { (next++)->text = text(slot); });
  const std::span members(out, next);
  hash_stored(members, hasher, long_bytes_ != 0);
  return members;
}

void StringSegment::hash_stored(std::span<Hashed> members, const Hasher& hasher, bool may_be_long) {
  if (may_be_long) {
    for (Hashed& member : members) member.hash = hash_of(member.text, hasher);
  } else {
    hasher.hash_all(members);
  }
}

}  // namespace venn
