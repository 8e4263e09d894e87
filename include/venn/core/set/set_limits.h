#pragma once

#include <cstdint>

namespace venn {

// The largest sets that the compact encodings hold.
struct SetLimits {
  int64_t intset_entries = 512;
  int64_t listpack_entries = 128;
  int64_t listpack_value = 64;
};

}  // namespace venn
