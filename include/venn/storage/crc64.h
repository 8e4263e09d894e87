#pragma once

#include <cstdint>
#include <string_view>

namespace venn {

// The checksum of RDB files and DUMP payloads. `crc` is that of the bytes before these.
uint64_t crc64(std::string_view bytes, uint64_t crc = 0);

}  // namespace venn
