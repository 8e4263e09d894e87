#include "venn/engine/execution/key_use.h"

#include <array>

namespace venn::key_use {

std::vector<std::string> names(unsigned use) {
  constexpr std::array kByBit = {"RO", "RW", "OW", "RM", "access", "update", "insert", "delete"};
  std::vector<std::string> found;
  for (size_t bit = 0; bit < kByBit.size(); ++bit) {
    if ((use >> bit & 1U) != 0) found.emplace_back(kByBit[bit]);
  }
  return found;
}

}  // namespace venn::key_use
