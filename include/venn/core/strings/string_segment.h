#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "venn/core/strings/hash_directory.h"
#include "venn/core/strings/long_string.h"
#include "venn/core/strings/tag_index.h"

namespace venn {

// The members of one hash range, back to back in an arena of at most 64 KiB, indexed by 16-bit
// offsets. A record is a length byte and the text, or kLongMark and a LongString's address.
class StringSegment : public Shareable {
 public:
  using Item = Hashed;
  using Index = TagIndex<uint32_t>;

  static constexpr size_t kMaxInline = 160;
  // A segment splits at 1,024 members, or at this many bytes for each of them.
  static constexpr size_t kBytesPerLoad = 48;

  // The members are ascending, and are views into other segments.
  StringSegment(unsigned depth, std::span<const Hashed> members);
  StringSegment(const StringSegment& other);
  StringSegment& operator=(const StringSegment&) = delete;
  ~StringSegment();

  static size_t record_size(std::string_view text) {
    return 1 + (text.size() <= kMaxInline ? text.size() : sizeof(void*));
  }

  static std::string_view text_of(const char* record) {
    const size_t size = load_byte(record);
    if (size == kLongMark) [[unlikely]]
      return static_cast<const LongString*>(venn::load<void*>(record + 1))->text();
    return {record + 1, size};
  }

  // A long text must be a LongString's. Returns the record's end.
  static char* write_record(char* record, std::string_view stored) {
    if (stored.size() <= kMaxInline) [[likely]] {
      *record = static_cast<char>(stored.size());
      return copy_bytes(record + 1, stored);
    }
    *record = static_cast<char>(kLongMark);
    store<void*>(record + 1, LongString::holding(stored));
    return record + record_size(stored);
  }

  // Sets the hashes of texts that came from records.
  static void hash_stored(std::span<Hashed> members, const Hasher& hasher, bool may_be_long);

  unsigned depth() const { return depth_; }
  size_t size() const { return index_.size(); }
  const Index& index() const { return index_; }
  size_t load() const { return std::max(index_.size(), live_bytes() / kBytesPerLoad); }
  size_t memory_usage() const { return index_.memory_usage() + arena_.bytes() + long_bytes_; }

  uint16_t tag(uint64_t hash) const { return tag_at(hash, depth_); }
  const char* record(uint32_t slot) const { return arena_.data() + Index::payload_of(slot); }
  const char* arena_end() const { return arena_.data() + used_; }
  std::string_view text(uint32_t slot) const { return text_of(record(slot)); }

  // For a reader of much of the segment: memory streams faster than it seeks.
  void prefetch_all() const {
    index_.prefetch_all();
    prefetch(arena_.data(), used_);
  }

  // Requests the records of the slots in [first, last): hash order is random order in the arena.
  void prefetch_items(size_t first, size_t last) const;

  // The member's position, or the first one past the slots that have its tag.
  size_t find(const Hashed& member) const {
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

  void gather(const Hasher& hasher, std::vector<Hashed>& members) const;
  // The members with hashes in [first, last], ascending.
  std::span<const Hashed> gather(const Hasher& hasher, uint64_t first, uint64_t last,
                                 Buffer<Hashed>& scratch) const;

 private:
  static constexpr size_t kLongMark = 255;
  static constexpr size_t kMaxArena = 65535;

  static size_t load_byte(const char* at) { return venn::load<uint8_t>(at); }
  static uint64_t hash_of(std::string_view stored, const Hasher& hasher) {
    return stored.size() <= kMaxInline ? hasher(stored) : LongString::holding(stored)->hash();
  }

  std::span<Hashed> read(const Hasher& hasher, size_t begin, size_t end, Hashed* out) const;
  size_t live_bytes() const { return used_ - garbage_; }
  char* adopt(char* record, std::string_view stored);
  template <typename Visit>
  void for_each_long(Visit&& visit) const;
  void make_room(size_t bytes);
  void compact(size_t spare);

  unsigned depth_;
  Index index_;
  Buffer<char> arena_;
  uint32_t used_ = 0;
  uint32_t garbage_ = 0;
  size_t long_bytes_ = 0;
};

}  // namespace venn
