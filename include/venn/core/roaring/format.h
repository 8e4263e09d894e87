#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

// Roaring's portable format, all little-endian.
//
// A 32-bit bitmap is a cookie and the number of containers; a bit for each that is runs, if any is;
// each one's high 16 bits and size less one; each one's offset; then the containers. One that is
// not runs is an array up to 4,096 values, and otherwise a bitmap.
//
// A 64-bit bitmap is a 64-bit number of buckets, then each one's high 32 bits and 32-bit bitmap.
// Its values are taken as signed, so those from 2^63 on are the negative members. They come last,
// except from a Java bitmap that is signed itself.
namespace venn::roaring {

enum class Width : uint8_t { k32, k64 };

inline constexpr uint32_t kCookie = 12346;
// The high half of this cookie is the number of containers less one.
inline constexpr uint32_t kCookieWithRuns = 12347;
inline constexpr size_t kMaxArraySize = 4096;

inline bool has_offsets(bool has_runs, size_t containers) { return !has_runs || containers >= 4; }

class Error : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace venn::roaring
