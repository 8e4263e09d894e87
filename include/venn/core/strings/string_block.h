#pragma once

#include <span>

#include "venn/core/strings/record.h"

namespace venn {

class StringTable;

// A run of members in hash order, pointing into tables that must not change. A segment's prefix
// and tags give the leading bits of each hash for nothing, and mostly those are enough.
struct StringBlock {
  static constexpr unsigned kWholeHash = 64;

  size_t size() const { return members.size(); }
  bool empty() const { return members.empty(); }
  uint64_t known_mask() const { return UINT64_MAX << (kWholeHash - known_bits); }

  // Copies of the block see the new hashes too, which differ only in bits that they take as
  // unknown.
  void complete_hashes() {
    if (std::exchange(known_bits, kWholeHash) == kWholeHash) return;
    for (Stored& member : members) member.hash = record::hashed(member.record, *hasher).hash;
  }

  std::span<Stored> members;
  unsigned known_bits = kWholeHash;
  const Hasher* hasher = nullptr;
  // Set if the members are exactly one of this table's segments, which a result can then share.
  const StringTable* whole_segment_of = nullptr;
};

}  // namespace venn
