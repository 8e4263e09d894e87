#include "venn/storage/crc64.h"

#include <array>

#include "venn/core/bytes.h"

namespace venn {
namespace {

constexpr uint64_t kReflectedPolynomial = 0x95AC9329AC4BC9B5;

// Table n holds the checksum of each byte followed by n zeros, so that the lookups for 16 bytes
// do not wait for one another.
constexpr auto kCrcTables = [] {
  std::array<std::array<uint64_t, 256>, 16> tables{};
  for (size_t byte = 0; byte < 256; ++byte) {
    uint64_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * kReflectedPolynomial);
      table[byte] = crc;
    }
  }
  return tables;
}();

uint64_t crc_of_word(uint64_t word, size_t zeros_after) {
  uint64_t crc = 0;
  for (size_t i = 0; i < 8; ++i) crc ^= kCrcTables[zeros_after + 7 - i][(word >> (8 * i)) & 0xFF];
  return crc;
}

}  // namespace

uint64_t crc64(std::string_view bytes, uint64_t crc) {
  for (; bytes.size() >= 16; bytes.remove_prefix(16)) {
    crc = crc_of_word(load<uint64_t>(&bytes[8]), 0) ^
          crc_of_word(load<uint64_t>(bytes.data()) ^ crc, 8);
  }
  for (const char byte : bytes)
    crc = kCrcTables[0][(crc ^ static_cast<uint8_t>(byte)) & 0xFF] ^ (crc >> 8);
  return crc;
}

}  // namespace venn
