#pragma once

#include <optional>

#include "venn/core/algebra/route.h"
#include "venn/core/set/set.h"

namespace venn {

// Lists a set in any encoding as ids, in bounded steps: its integers upward, and then its strings'
// numbers.
class IdBatches {
 public:
  // Only the route's half matters.
  IdBatches(SetView set, const Route& route, Dictionary& dictionary)
      : converted_(dictionary),
        table_(set.has(Encoding::kHashtable) ? set.value()->table() : converted_),
        kind_(route.wants_ids() ? IdKind::kInteger : IdKind::kString),
        wants_strings_(route.wants_strings()) {
    if (!set.has(Encoding::kHashtable) && !set.empty()) insert_all(converted_, set);
  }
  IdBatches(const IdBatches&) = delete;
  IdBatches& operator=(const IdBatches&) = delete;

  // Calls `visit(kind, ids)` with lists of up to 256. False once all have been visited.
  template <typename Visit>
  bool step(const Visit& visit) {
    constexpr size_t kIdsInAStep = 512;
    const std::optional<uint64_t> next =
        read_in_batches(table_.half(kind_), next_, kIdsInAStep, [&](Ids ids) {
          if (!ids.empty()) visit(kind_, ids);
        });
    next_ = next.value_or(0);
    return next || (std::exchange(kind_, IdKind::kString) == IdKind::kInteger && wants_strings_);
  }

 private:
  Hashtable converted_;
  const Hashtable& table_;
  IdKind kind_;
  bool wants_strings_;
  uint64_t next_ = 0;
};

}  // namespace venn
