#pragma once

#include <cstdint>
#include <string>

namespace venn {

// Where in a primary's stream a snapshot was taken.
struct StreamPosition {
  std::string id;
  int64_t offset = 0;
  size_t database = 0;
};

}  // namespace venn
