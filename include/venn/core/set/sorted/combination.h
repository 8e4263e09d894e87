#pragma once

#include <optional>
#include <span>
#include <vector>

#include "venn/core/set/sorted/sorted_set.h"

namespace venn {

enum class Aggregate : uint8_t { kSum, kMin, kMax, kCount };

// How ZUNION and ZINTER make one score of a member's several. A plain set's are all 1.
class Combination {
 public:
  Combination(std::vector<double> weights, Aggregate aggregate)
      : weights_(std::move(weights)), aggregate_(aggregate) {}

  // Rounding depends on the order of the inputs. This is Redis's, so that a replica of either kind
  // comes to the same scores: the smallest first.
  static std::vector<size_t> order_of(std::span<const SetView> inputs);

  static std::optional<double> score_in(SetView input, std::string_view member) {
    if (input.value() != nullptr && !input.value()->is_set())
      return SortedSetView(input.value()).score_of(member);
    return input.contains(member) ? std::optional(1.0) : std::nullopt;
  }
  template <typename Visit>
  static uint64_t scan(SetView input, uint64_t cursor, size_t count, const Visit& visit) {
    if (input.value() != nullptr && !input.value()->is_set())
      return SortedSetView(input.value()).scan(cursor, count, visit);
    return input.scan_texts(cursor, count, [&](std::string_view member) { visit(member, 1.0); });
  }

  // Takes the score that a member has in one more input into its total.
  double add(std::optional<double> total, size_t input, double score, bool is_union) const;
  // Nothing if the member is not in the result.
  std::optional<double> total_of(std::span<const SetView> inputs, std::span<const size_t> order,
                                 std::string_view member, bool is_union) const;

 private:
  std::vector<double> weights_;
  Aggregate aggregate_;
};

}  // namespace venn
