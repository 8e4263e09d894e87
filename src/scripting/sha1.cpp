#include "venn/scripting/sha1.h"

#include <algorithm>

#include <sha1.h>

namespace venn::scripting {

Sha1 sha1_of(std::string_view text) {
  std::array<char, SHA1_DIGEST_STRING_LENGTH> terminated{};
  SHA1Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), terminated.data());
  Sha1 sha;
  std::copy_n(terminated.begin(), sha.size(), sha.begin());
  return sha;
}

}  // namespace venn::scripting
