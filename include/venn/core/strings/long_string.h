#pragma once

#include <cstdint>
#include <new>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/core/memory.h"

namespace venn {

// A string too long for a page, in an allocation of its own. It remembers its hash, so that freeing
// it does not read it.
class LongString {
 public:
  // The result is for `deallocate`.
  static LongString* make(std::string_view text, uint32_t hash) {
    void* block = reallocate(nullptr, sizeof(LongString) + text.size());
    copy_bytes(static_cast<char*>(block) + sizeof(LongString), text);
    return new (block) LongString(hash, text.size());
  }
  // The one whose `text` this is.
  static const LongString& of(std::string_view text) {
    return *(reinterpret_cast<const LongString*>(text.data()) - 1);
  }

  uint32_t hash() const { return hash_; }
  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), size_}; }

 private:
  LongString(uint32_t hash, size_t size) : hash_(hash), size_(static_cast<uint32_t>(size)) {}

  uint32_t hash_;
  uint32_t size_;
};

}  // namespace venn
