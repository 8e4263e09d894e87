#include "venn/core/hasher.h"

#include <span>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace venn {

namespace {

[[gnu::noinline]] uint64_t hash_long(std::string_view text, std::span<const uint32_t> secret) {
  return XXH3_64bits_withSecret(text.data(), text.size(), secret.data(), secret.size_bytes());
}

}  // namespace

// XXH3 has a routine for each range of sizes. Kept apart from the long ones, the short ones need
// no stack frame.
[[gnu::flatten]] uint64_t Hasher::operator()(std::string_view text) const {
  if (text.size() > 32) return hash_long(text, secret_);
  return XXH3_64bits_withSecret(text.data(), text.size(), secret_.data(), sizeof(secret_));
}

}  // namespace venn
