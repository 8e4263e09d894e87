#pragma once

#include <array>
#include <vector>

#include "venn/core/strings/string_table.h"

namespace venn {

// Fills an empty table from members in any order. They are first dealt into piles by hash, and
// each pile is then sorted in cache, so that no segment is ever searched, grown or split.
class StringLoader {
 public:
  // `expected` is about how many members will come.
  StringLoader(StringTable& table, size_t expected);
  StringLoader(const StringLoader&) = delete;
  StringLoader& operator=(const StringLoader&) = delete;
  ~StringLoader();

  void add(std::string_view member);
  // After the last `add`: builds some of the table, without repeats. False once it is whole.
  bool step();

 private:
  // Records, back to back.
  struct Pile {
    Buffer<char> records;
    size_t used = 0;
  };

  size_t pile_of(uint64_t hash) const { return (hash >> 1) >> (63 - depth_); }
  void deal();
  void grow(Pile& pile, size_t needed) const;
  std::span<const Stored> read(const Pile& pile);
  std::span<Stored> sort(std::span<const Stored> members);
  void release(Pile& pile) const;

  const Hasher& hasher_;
  StringTable::Builder builder_;
  size_t expected_;
  unsigned depth_;
  std::vector<Pile> piles_;
  // Members are dealt a handful at a time, so that their cache misses overlap.
  Pile hand_;
  std::array<Pile*, 32> targets_{};
  size_t in_hand_ = 0;
  size_t added_ = 0;
  size_t bytes_ = 0;
  size_t built_ = 0;
  size_t released_ = 0;
  bool has_long_members_ = false;

  std::vector<Stored> unsorted_;
  Buffer<Stored> sorted_;
  std::vector<uint32_t> places_;
};

}  // namespace venn
