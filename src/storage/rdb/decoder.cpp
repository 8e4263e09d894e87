#include "venn/storage/rdb/decoder.h"

#include <liblzf/lzf.h>

#include "venn/core/set/value.h"

namespace venn::rdb {

uint64_t Decoder::length_after(uint8_t prefix) {
  if (prefix < kLength14) return prefix;
  if (prefix < kLength32) return ((uint64_t{prefix} - kLength14) << 8) | bytes_.take<uint8_t>();
  if (prefix == kLength32) return __builtin_bswap32(bytes_.take<uint32_t>());
  if (prefix == kLength64) return __builtin_bswap64(bytes_.take<uint64_t>());
  bytes_.fail("a length has an unknown encoding");
}

std::string_view Decoder::string_after(uint8_t prefix) {
  if (is_number(prefix)) return spell(number_after(prefix));
  if (prefix == kCompressed) return decompress();
  return bytes_.take(checked_size(length_after(prefix)));
}

std::string_view Decoder::spell(int64_t number) {
  return std::construct_at(&number_, number)->text();
}

std::string_view Decoder::decompress() {
  // LZF's longest back-reference turns 3 bytes into 264.
  constexpr uint64_t kMostExpansion = 88;
  const uint64_t packed_size = checked_size(length());
  const uint64_t size = checked_size(length());
  const std::string_view packed = bytes_.take(packed_size);
  if (size == 0 || size > packed_size * kMostExpansion)
    bytes_.fail("a compressed string claims an impossible length");
  expanded_.resize(size);
  if (lzf_decompress(packed.data(), static_cast<unsigned>(packed_size), expanded_.data(),
                     static_cast<unsigned>(size)) != size) {
    bytes_.fail("a compressed string is invalid");
  }
  return expanded_;
}

uint64_t Decoder::checked_size(uint64_t size) const {
  if (size > Value::kMaxPayload) bytes_.fail("a string is 4 GiB or longer");
  return size;
}

}  // namespace venn::rdb
