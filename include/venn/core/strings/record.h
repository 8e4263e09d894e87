#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/core/strings/long_string.h"

// A stored string: a length byte and the text, or kLongMark and a LongString's address.
namespace venn::record {

inline constexpr size_t kMaxInline = 160;
inline constexpr size_t kLongMark = 255;
// This many bytes can be read and written from the start of any record, so that a short one is
// compared or copied with no branch on its length. Whatever holds records ends with this padding.
inline constexpr size_t kReach = 32;

inline bool is_long(const char* record) { return load<uint8_t>(record) == kLongMark; }
inline LongString& long_string_of(const char* record) {
  return *static_cast<LongString*>(load<void*>(record + 1));
}

inline size_t size_for(std::string_view text) {
  return 1 + (text.size() <= kMaxInline ? text.size() : sizeof(void*));
}
inline size_t size_of(const char* record) {
  return 1 + (is_long(record) ? sizeof(void*) : load<uint8_t>(record));
}

inline std::string_view text_of(const char* record) {
  if (is_long(record)) [[unlikely]]
    return long_string_of(record).text();
  return {record + 1, load<uint8_t>(record)};
}

inline Hashed hashed(const char* record, const Hasher& hasher) {
  const std::string_view text = text_of(record);
  return {is_long(record) ? long_string_of(record).hash() : hasher(text), text};
}

// A long member's record is then its one holder.
[[gnu::always_inline]] inline void write(char* record, const Hashed& member) {
  if (member.text.size() <= kMaxInline) [[likely]] {
    *record = static_cast<char>(member.text.size());
    copy_bytes(record + 1, member.text);
    return;
  }
  *record = static_cast<char>(kLongMark);
  store<void*>(record + 1, LongString::make(member));
}

// Returns the copy's end. It may write past that, and does not count a holder.
[[gnu::always_inline]] inline char* copy(char* out, const char* record) {
  const size_t size = size_of(record);
  for (size_t at = 0; at < size; at += kReach) std::memcpy(out + at, record + at, kReach);
  return out + size;
}

// kReach bytes with every bit set, then as many with none.
inline constexpr std::array<uint64_t, kReach / 4> kLeadingBytes = {UINT64_MAX, UINT64_MAX,
                                                                   UINT64_MAX, UINT64_MAX};

[[gnu::always_inline]] inline bool same(const char* left, const char* right) {
  using Words = uint64_t __attribute__((vector_size(16)));
  const size_t length = load<uint8_t>(left);
  if (length >= kReach) return same_bytes(text_of(left), text_of(right));
  const char* mask = reinterpret_cast<const char*>(kLeadingBytes.data()) + (kReach - 1 - length);
  const auto differences = [&](size_t at) {
    return (load<Words>(left + at) ^ load<Words>(right + at)) & load<Words>(mask + at);
  };
  const Words any = differences(0) | differences(sizeof(Words));
  return (any[0] | any[1]) == 0;
}

}  // namespace venn::record

namespace venn {

// A record, with its hash or the leading bits of it.
struct Stored {
  std::string_view text() const { return record::text_of(record); }

  uint64_t hash;
  const char* record;
};

inline size_t record_bytes(std::span<const Stored> members) {
  size_t bytes = 0;
  for (const Stored& member : members) bytes += record::size_of(member.record);
  return bytes;
}

}  // namespace venn
