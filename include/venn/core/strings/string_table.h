#pragma once

#include <span>
#include <vector>

#include "venn/core/strings/hash_directory.h"
#include "venn/core/strings/string_segment.h"

namespace venn {

// The members of a hashtable set that are not integers. A copy takes constant time, and shares
// each segment until one side writes to it.
class StringTable {
 public:
  class Builder;

  explicit StringTable(const Hasher& hasher) : directory_(hasher) {}

  size_t size() const { return directory_.size(); }
  size_t memory_usage() const { return directory_.memory_usage(); }
  const Hasher& hasher() const { return directory_.hasher(); }
  // The table must not be empty.
  const StringSegment& segment(uint64_t hash) const { return directory_.segment(hash); }

  bool contains(const Hashed& member) const {
    return size() != 0 && segment(member.hash).contains(member);
  }
  bool insert(const Hashed& member);
  bool erase(const Hashed& member);
  std::string_view pick(Random& random) const;

  void prefetch_segment(uint64_t hash) const {
    if (size() != 0) prefetch(&segment(hash));
  }
  void prefetch_index(uint64_t hash) const {
    if (size() != 0) segment(hash).index().prefetch(segment(hash).tag(hash));
  }
  void prefetch_record(uint64_t hash, bool may_insert) const {
    if (size() == 0) return;
    const StringSegment& home = segment(hash);
    const uint32_t slot = home.index()[home.index().lower_bound(home.tag(hash))];
    const void* if_absent = may_insert ? static_cast<const void*>(home.arena_end()) : &home;
    prefetch(StringSegment::Index::has_tag(slot, home.tag(hash)) ? home.record(slot) : if_absent);
  }

  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    return directory_.scan(cursor, count, [&](const StringSegment& segment, uint32_t slot) {
      visit(segment.text(slot));
    });
  }

  // Lets go of one segment. False when none was left. No lookup may follow.
  bool dismantle_some() { return static_cast<bool>(directory_.pop_segment()); }

 private:
  HashDirectory<StringSegment> directory_;
};

// Fills an empty table from ascending members, making each segment once, at its final size.
// The members are views into other tables, which must stay unchanged until `finish`.
class StringTable::Builder {
 public:
  explicit Builder(StringTable& table) : table_(table) {}

  void append(std::span<const Hashed> members);
  void finish();
  // Every member below this hash has been stored.
  uint64_t next_hash() const { return next_hash_; }

 private:
  void build_segments(bool finishing);

  StringTable& table_;
  std::vector<Hashed> pending_;
  uint64_t next_hash_ = 0;  // where the next segment starts
};

}  // namespace venn
