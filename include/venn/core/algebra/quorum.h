#pragma once

#include <cstddef>
#include <cstdint>

namespace venn {

// How many of some sets must hold a member.
struct Quorum {
  bool is_met_by(size_t count) const { return is_exact ? count == least : count >= least; }

  uint32_t least = 0;
  bool is_exact = false;
};

}  // namespace venn
