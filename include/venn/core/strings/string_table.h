#pragma once

#include <span>
#include <vector>

#include "venn/core/strings/hash_directory.h"
#include "venn/core/strings/string_block.h"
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

// Fills an empty table from ascending blocks, making each segment once, at its final size.
// The blocks' records must stay unchanged until `finish`.
class StringTable::Builder {
 public:
  explicit Builder(StringTable& table) : table_(table) {}

  void append(const StringBlock& block);
  void finish();
  // Every member below this hash has been stored.
  uint64_t next_hash() const { return next_hash_; }

 private:
  struct Cut {
    unsigned depth;
    size_t count;
    size_t bytes;
  };

  bool share(const StringBlock& block);
  void store(Shared<StringSegment> segment);
  void build_one(unsigned least_depth);
  Cut widest_cut(unsigned least_depth, size_t most_members) const;
  std::span<Stored> pending() { return std::span(queue_).subspan(built_); }

  StringTable& table_;
  std::vector<Stored> queue_;
  size_t built_ = 0;  // the members at the front of the queue that are done with
  // The queue up to `rough_end_` has hashes of which only `known_bits_` are known.
  size_t rough_end_ = 0;
  unsigned known_bits_ = StringBlock::kWholeHash;
  uint64_t next_hash_ = 0;  // where the next segment starts
  bool is_complete_ = false;
};

}  // namespace venn
