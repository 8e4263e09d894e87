#pragma once

#include <array>
#include <string_view>

namespace venn::scripting {

// In lowercase hexadecimal.
using Sha1 = std::array<char, 40>;

Sha1 sha1_of(std::string_view text);

inline std::string_view text_of(const Sha1& sha) { return {sha.data(), sha.size()}; }

}  // namespace venn::scripting
