#pragma once

#include <cstdint>
#include <new>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/core/hasher.h"
#include "venn/core/memory.h"

namespace venn {

// A member too long for a segment's arena. It is shared by count and remembers its hash, so that
// neither a split nor a stored result ever copies or rehashes its text.
class LongString {
 public:
  // The result has one holder.
  static LongString* make(const Hashed& member) {
    void* block = reallocate(nullptr, sizeof(LongString) + member.text.size());
    copy_bytes(static_cast<char*>(block) + sizeof(LongString), member.text);
    return new (block) LongString(member.hash, member.text.size());
  }

  uint64_t hash() const { return hash_; }
  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), size_}; }

  void hold() { ++holders_; }
  void release() {
    if (--holders_ == 0) deallocate(this);
  }

 private:
  LongString(uint64_t hash, size_t size) : hash_(hash), size_(static_cast<uint32_t>(size)) {}

  uint64_t hash_;
  uint32_t size_;
  uint32_t holders_ = 1;
};

}  // namespace venn
