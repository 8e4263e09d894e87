#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

#include "venn/core/hasher.h"

namespace venn {

struct TextHash {
  using is_transparent = void;
  const Hasher* hasher;

  size_t operator()(std::string_view text) const { return (*hasher)(text); }
};

// A map by names that clients choose, so it hashes under the process's secret.
template <typename T>
class TextMap : public std::unordered_map<std::string, T, TextHash, std::equal_to<>> {
 public:
  explicit TextMap(const Hasher& keyed)
      : std::unordered_map<std::string, T, TextHash, std::equal_to<>>(0, TextHash{&keyed}) {}
};

}  // namespace venn
