#include "venn/core/hasher.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace venn {

uint64_t Hasher::operator()(std::string_view text) const {
  return XXH3_64bits_withSecret(text.data(), text.size(), secret_.data(), sizeof(secret_));
}

}  // namespace venn
