#include "venn/core/digest.h"

#include <array>
#include <cinttypes>
#include <cstdio>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace venn {

std::string digest_of(std::string_view text) {
  std::array<char, kDigestSize + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, XXH3_64bits(text.data(), text.size()));
  return digits.data();
}

}  // namespace venn
