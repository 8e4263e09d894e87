#pragma once

#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// Owns the sets that a computation makes for itself.
class InterimSets {
 public:
  SetView keep(Value::Ptr set) { return SetView(sets_.emplace_back(std::move(set)).get()); }

  // False once none is left.
  bool free_some() {
    constexpr int kPiecesInAStep = 16;
    for (int pieces = 0; !sets_.empty() && pieces < kPiecesInAStep; ++pieces) {
      Value& last = *sets_.back();
      if (last.encoding() != Encoding::kHashtable || !last.table().dismantle_some())
        sets_.pop_back();
    }
    return !sets_.empty();
  }

 private:
  std::vector<Value::Ptr> sets_;
};

}  // namespace venn
