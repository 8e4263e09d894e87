#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "venn/core/strings/hash_directory.h"
#include "venn/core/strings/record.h"
#include "venn/core/strings/tag_index.h"

namespace venn {

// The members of one hash range: records back to back in an arena of at most 64 KiB, indexed by
// 16-bit offsets.
class StringSegment : public Shareable {
 public:
  using Item = Stored;
  using Index = TagIndex<uint32_t>;

  // A segment splits at 1,024 members, or at this many bytes for each of them.
  static constexpr size_t kBytesPerLoad = 48;
  static constexpr size_t kSplitBytes = kSegmentLoad * kBytesPerLoad;

  // The members are ascending, and their hashes are known as far as their tags at this depth.
  StringSegment(unsigned depth, std::span<const Stored> members);
  // `bytes` is the size of their records.
  StringSegment(unsigned depth, std::span<const Stored> members, size_t bytes);
  StringSegment(const StringSegment& other);
  StringSegment& operator=(const StringSegment&) = delete;
  ~StringSegment();

  unsigned depth() const { return depth_; }
  size_t size() const { return index_.size(); }
  const Index& index() const { return index_; }
  size_t load() const { return std::max(size(), live_bytes() / kBytesPerLoad); }
  bool is_crowded() const { return size() > most_members_ || live_bytes() > kSplitBytes; }
  size_t memory_usage() const { return index_.memory_usage() + arena_.bytes() + long_bytes_; }

  uint16_t tag(uint64_t hash) const { return tag_at(hash, depth_); }
  const char* record(uint32_t slot) const { return arena_.data() + Index::payload_of(slot); }
  std::string_view arena() const { return {arena_.data(), used_}; }
  std::string_view text(uint32_t slot) const { return record::text_of(record(slot)); }

  // For a reader of much of the segment: memory streams faster than it seeks.
  void prefetch_all() const {
    index_.prefetch_all();
    preload(arena_.data(), used_);
  }
  // Requests the records of the slots in [first, last): hash order is random order in the arena.
  void prefetch_items(size_t first, size_t last) const;

  // The two cache misses of a lookup, to be requested in this order some time before it.
  void prefetch_slot(uint64_t hash) const { index_.prefetch(tag(hash)); }
  void prefetch_record(uint64_t hash, bool may_insert) const {
    const uint32_t slot = index_[index_.lower_bound(tag(hash))];
    const void* if_absent = may_insert ? static_cast<const void*>(end_of(arena())) : this;
    prefetch(Index::has_tag(slot, tag(hash)) ? record(slot) : if_absent);
  }

  // The member's position, or the first one past the slots that have its tag.
  [[gnu::always_inline]] size_t find(const Hashed& member) const {
    const uint16_t wanted = tag(member.hash);
    size_t position = index_.lower_bound(wanted);
    while (Index::has_tag(index_[position], wanted) &&
           !same_bytes(text(index_[position]), member.text))
      ++position;
    return position;
  }
  bool holds_at(size_t position, uint64_t hash) const {
    return Index::has_tag(index_[position], tag(hash));
  }
  bool contains(const Hashed& member) const { return holds_at(find(member), member.hash); }
  // These take the position that `find` gave.
  void insert(size_t position, const Hashed& member, const Hasher& hasher);
  void erase(size_t position);

  // Appends the members, ascending, with their whole hashes.
  void gather(const Hasher& hasher, std::vector<Stored>& members) const;

 private:
  static constexpr size_t kMaxArena = 65535;

  size_t live_bytes() const { return used_ - garbage_; }
  template <typename Visit>
  void for_each_long(Visit&& visit) const;
  void make_room(size_t bytes);
  void compact(size_t spare);

  uint16_t depth_;
  uint16_t most_members_;
  Index index_;
  Buffer<char> arena_;
  uint32_t used_ = 0;
  uint32_t garbage_ = 0;
  size_t long_bytes_ = 0;
};

}  // namespace venn
