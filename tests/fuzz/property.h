#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

namespace venn::test {

// Aborts, which libFuzzer records along with the input.
inline void require(bool holds, std::string_view property) {
  if (holds) return;
  std::cerr << "Broken property: " << property << '\n';
  std::abort();
}

inline std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace venn::test
