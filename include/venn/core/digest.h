#pragma once

#include <string>
#include <string_view>

namespace venn {

inline constexpr size_t kDigestSize = 16;

// The 64-bit XXH3 of a text, with no secret, in lowercase hexadecimal. Clients compute it too.
std::string digest_of(std::string_view text);

}  // namespace venn
