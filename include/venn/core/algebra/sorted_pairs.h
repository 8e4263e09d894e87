#pragma once

#include <algorithm>
#include <span>

#include "venn/core/algebra/operator.h"
#include "venn/core/ids/id.h"

// Operators on two ascending arrays. Each writes its result at `out`, perhaps with one element too
// many, and returns its end.
namespace venn::sorted {

template <typename T>
T* merge(Operator op, std::span<const T> left, std::span<const T> right, T* out) {
  size_t i = 0;
  size_t j = 0;
  while (i < left.size() && j < right.size()) {
    const T a = left[i];
    const T b = right[j];
    *out = std::min(a, b);
    out += static_cast<size_t>(keeps(op, a <= b, b <= a));
    i += static_cast<size_t>(a <= b);
    j += static_cast<size_t>(b <= a);
  }
  if (keeps_left_only(op)) out = std::ranges::copy(left.subspan(i), out).out;
  if (keeps_right_only(op)) out = std::ranges::copy(right.subspan(j), out).out;
  return out;
}

// Searches the longer array for each element of the shorter, and copies the stretches between.
template <typename T>
T* search(Operator op, std::span<const T> left, std::span<const T> right, T* out) {
  const bool left_is_short = left.size() < right.size();
  const auto few = left_is_short ? left : right;
  const auto many = left_is_short ? right : left;
  const bool keeps_few = keeps(op, left_is_short, !left_is_short);
  const bool keeps_many = keeps(op, !left_is_short, left_is_short);
  size_t done = 0;
  for (const T value : few) {
    const size_t rank = count_below(many, value);
    const bool is_shared = many[std::min(rank, many.size() - 1)] == value;
    if (keeps_many) out = std::copy(many.data() + done, many.data() + rank, out);
    done = rank + static_cast<size_t>(is_shared);
    *out = value;
    out += static_cast<size_t>(is_shared ? keeps_shared(op) : keeps_few);
  }
  return keeps_many ? std::ranges::copy(many.subspan(done), out).out : out;
}

inline bool is_skewed(size_t left, size_t right, size_t ratio) {
  return std::min(left, right) * ratio < std::max(left, right);
}

template <typename T>
T* combine(Operator op, std::span<const T> left, std::span<const T> right, T* out) {
  return is_skewed(left.size(), right.size(), 4) ? search(op, left, right, out)
                                                 : merge(op, left, right, out);
}

}  // namespace venn::sorted
