#include "venn/scripting/sha1.h"

#include <fmt/format.h>
#include <openssl/sha.h>

namespace venn::scripting {

Sha1 sha1_of(std::string_view text) {
  std::array<uint8_t, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const uint8_t*>(text.data()), text.size(), digest.data());
  Sha1 sha;
  fmt::format_to(sha.begin(), "{:02x}", fmt::join(digest, ""));
  return sha;
}

}  // namespace venn::scripting
