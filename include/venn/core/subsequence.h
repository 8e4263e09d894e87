#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace venn {

// A stretch that two strings share.
struct CommonRun {
  size_t in_first;
  size_t in_second;
  size_t size;

  bool operator==(const CommonRun&) const = default;
};

// A longest common subsequence, as its runs from the last to the first. Among several it picks
// the one that Redis does. It takes a bit of memory, and a 64th of a step, for each pair of bytes.
std::vector<CommonRun> longest_common_subsequence(std::string_view first, std::string_view second);

}  // namespace venn
