#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace venn {

// XXH3 under a secret. All tables of a process share one, so that a hash range means the same
// members in each of them and algebra can go range by range.
class Hasher {
 public:
  template <typename Entropy>
  static Hasher from(Entropy&& entropy) {
    Hasher hasher;
    for (uint32_t& word : hasher.secret_) word = static_cast<uint32_t>(entropy());
    return hasher;
  }

  uint64_t operator()(std::string_view text) const;

 private:
  Hasher() = default;

  std::array<uint32_t, 48> secret_{};
};

// A text with its hash. Tables keep these in ascending order.
struct Hashed {
  uint64_t hash;
  std::string_view text;

  friend bool operator<(const Hashed& left, const Hashed& right) {
    return left.hash != right.hash ? left.hash < right.hash : left.text < right.text;
  }
};

}  // namespace venn
