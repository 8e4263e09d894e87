#pragma once

#include <algorithm>
#include <span>

#include "venn/core/algebra/operator.h"
#include "venn/core/ids/id.h"

// Operators on two ascending arrays. Each writes its result at `out`, perhaps with one element too
// many, and returns its end.
namespace venn::sorted {

template <typename T>
struct Merge {
  // How many more steps are sure to be needed.
  size_t safe_steps() const {
    return static_cast<size_t>(std::min(left_end - left, right_end - right));
  }

  [[gnu::always_inline]] void step(Operator op) {
    const T a = *left;
    const T b = *right;
    // Spelled out, since the compiler does not simplify a look into the truth table.
    *out = keeps_right_only(op) ? std::min(a, b) : a;
    if (op == Operator::kIntersection) out += static_cast<size_t>(a == b);
    if (op == Operator::kDifference) out += static_cast<size_t>(a < b);
    if (op == Operator::kUnion) ++out;
    if (op == Operator::kSymmetricDifference) out += static_cast<size_t>(a != b);
    left += static_cast<size_t>(a <= b);
    right += static_cast<size_t>(b <= a);
  }

  [[gnu::always_inline]] T* finish(Operator op) {
    while (left != left_end && right != right_end) step(op);
    if (keeps_left_only(op)) out = std::copy(left, left_end, out);
    return keeps_right_only(op) ? std::copy(right, right_end, out) : out;
  }

  const T* left;
  const T* left_end;
  const T* right;
  const T* right_end;
  T* out;
};

// Each step waits for the one before, so a long merge is cut in two halves that run side by side.
template <Operator kOp, typename T>
T* merge(std::span<const T> left, std::span<const T> right, T* out) {
  constexpr size_t kShortest = 32;
  Merge<T> lower{left.data(), left.data() + left.size(), right.data(), right.data() + right.size(),
                 out};
  if (lower.safe_steps() < kShortest) return lower.finish(kOp);
  const size_t left_half = left.size() / 2;
  const size_t right_half = count_below(right, left[left_half]);
  T* const upper_out = out + left_half + (keeps_right_only(kOp) ? right_half : 0);
  Merge<T> upper{lower.left + left_half, lower.left_end, lower.right + right_half, lower.right_end,
                 upper_out};
  lower.left_end = upper.left;
  lower.right_end = upper.right;
  for (size_t steps = 0; (steps = std::min(lower.safe_steps(), upper.safe_steps())) > 0;) {
    for (; steps > 0; --steps) {
      lower.step(kOp);
      upper.step(kOp);
    }
  }
  out = lower.finish(kOp);
  T* const end = upper.finish(kOp);
  return out == upper_out ? end : std::copy(upper_out, end, out);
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
  using enum Operator;
  if (is_skewed(left.size(), right.size(), 6)) return search(op, left, right, out);
  if (op == kIntersection) return merge<kIntersection>(left, right, out);
  if (op == kUnion) return merge<kUnion>(left, right, out);
  return op == kDifference ? merge<kDifference>(left, right, out)
                           : merge<kSymmetricDifference>(left, right, out);
}

}  // namespace venn::sorted
