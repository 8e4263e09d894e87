#pragma once

#include <span>

#include "venn/core/set/set.h"
#include "venn/core/strings/string_loader.h"

namespace venn {

// Unites the strings of any number of sets in an empty table, in time that follows their total.
class StringPool {
 public:
  StringPool(std::span<const SetView> sets, size_t total, StringTable& result)
      : unread_(sets), loader_(result, total) {}

  // False once the result is complete.
  bool step();

 private:
  std::span<const SetView> unread_;
  uint64_t cursor_ = 0;  // in the first unread set
  bool has_members_ = false;
  StringLoader loader_;
};

}  // namespace venn
