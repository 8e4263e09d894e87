#pragma once

#include <cstdint>
#include <optional>

#include "venn/core/ids/id.h"

namespace venn {

// Which of a result's members are wanted. Integers that are wanted alone come in numeric order.
struct Route {
  enum class Half : uint8_t { kBoth, kIds, kStrings };

  static Route of_strings() { return {Half::kStrings}; }
  // Nothing if no integer lies beyond `after`.
  static std::optional<Route> of_integers(bool descending, std::optional<int64_t> after) {
    if (!after) return Route{Half::kIds, descending, descending ? UINT64_MAX : 0};
    if (*after == (descending ? INT64_MIN : INT64_MAX)) return {};
    return Route{Half::kIds, descending, to_id(descending ? *after - 1 : *after + 1)};
  }

  bool wants_ids() const { return half != Half::kStrings; }
  bool wants_strings() const { return half != Half::kIds; }
  bool is_ordered() const { return half == Half::kIds; }
  // The outer edge of the first window.
  uint64_t start() const { return descends ? chunk_last(from) : chunk_start(from); }

  Half half = Half::kBoth;
  bool descends = false;
  uint64_t from = 0;  // the first id that is wanted
};

}  // namespace venn
