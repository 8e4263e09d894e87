#include "venn/core/subsequence.h"

#include <array>
#include <span>

#include "venn/core/random.h"

namespace venn {
namespace {

// The lengths for every pair of prefixes. Along a row they rise by 0 or 1, so a row is a bit for
// each byte of the second string, clear where it rises, and one addition gives the next row
// (Crochemore, Iliopoulos, Pinzon and Reid, 2001).
class PrefixLengths {
 public:
  PrefixLengths(std::string_view first, std::string_view second)
      : words_((second.size() + 63) / 64), rows_((first.size() + 1) * words_, UINT64_MAX) {
    // Only the first string's bytes need a map of their places in the second.
    std::array<std::vector<uint64_t>, 256> places;
    for (const char byte : first) places[static_cast<uint8_t>(byte)].resize(words_);
    for (size_t j = 0; j < second.size(); ++j) {
      auto& map = places[static_cast<uint8_t>(second[j])];
      if (!map.empty()) map[j / 64] |= uint64_t{1} << (j % 64);
    }
    for (size_t i = 0; i < first.size(); ++i)
      fill_row(i + 1, places[static_cast<uint8_t>(first[i])]);
  }

  // Whether the last of `j` bytes of the second string adds to the length, against `i` of the
  // first.
  bool rises(size_t i, size_t j) const {
    return ((rows_[(i * words_) + ((j - 1) / 64)] >> ((j - 1) % 64)) & 1U) == 0;
  }

 private:
  void fill_row(size_t i, std::span<const uint64_t> matches) {
    Uint128 sum = 0;
    for (size_t word = 0; word < words_; ++word) {
      const uint64_t above = rows_[((i - 1) * words_) + word];
      sum = (sum >> 64) + above + (above & matches[word]);
      rows_[(i * words_) + word] = static_cast<uint64_t>(sum) | (above & ~matches[word]);
    }
  }

  size_t words_;
  std::vector<uint64_t> rows_;
};

}  // namespace

std::vector<CommonRun> longest_common_subsequence(std::string_view first, std::string_view second) {
  const PrefixLengths lengths(first, second);
  std::vector<CommonRun> runs;
  size_t i = first.size();
  size_t j = second.size();
  while (i > 0 && j > 0) {
    if (first[i - 1] != second[j - 1]) {
      // A byte of the second string is dropped whenever that loses nothing.
      lengths.rises(i, j) ? --i : --j;
      continue;
    }
    const bool extends = !runs.empty() && runs.back().in_first == i && runs.back().in_second == j;
    if (!extends) runs.emplace_back();
    runs.back() = {--i, --j, runs.back().size + 1};
  }
  return runs;
}

}  // namespace venn
