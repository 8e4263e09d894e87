#include "venn/core/algebra/run_pairs.h"

#include <algorithm>

namespace venn {
namespace {

// These write their result at `out`, perhaps with one run too many, and return its end.

Run* intersect_runs(Runs left, Runs right, Run* out) {
  for (size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    const Run a = left[i];
    const Run b = right[j];
    const Run overlap = {std::max(a.first, b.first), std::min(a.last, b.last)};
    *out = overlap;
    out += static_cast<size_t>(overlap.first <= overlap.last);
    i += static_cast<size_t>(a.last <= b.last);
    j += static_cast<size_t>(b.last <= a.last);
  }
  return out;
}

Run* unite_runs(Runs left, Runs right, Run* out) {
  uint32_t last = std::min(left.front().first, right.front().first);
  out->first = low_of(last);
  // A run that joins the open one leaves its start in the next place, to be overwritten.
  const auto take = [&](Run next) {
    out[0].last = low_of(last);
    out[1].first = next.first;
    out += static_cast<size_t>(next.first > last + 1);
    last = std::max<uint32_t>(last, next.last);
  };
  const Run* a = left.data();
  const Run* b = right.data();
  const Run* const a_end = a + left.size();
  const Run* const b_end = b + right.size();
  while (a != a_end && b != b_end) {
    const bool from_left = a->first <= b->first;
    take(*(from_left ? a : b));
    a += static_cast<size_t>(from_left);
    b += static_cast<size_t>(!from_left);
  }
  Runs rest = a != a_end ? Runs(a, a_end) : Runs(b, b_end);
  for (; !rest.empty() && rest.front().first <= last + 1; rest = rest.subspan(1))
    take(rest.front());
  out->last = low_of(last);
  return std::ranges::copy(rest, out + 1).out;
}

// Membership changes at each edge: the first value of a run, and the one after its last.
uint32_t edge_of(Runs runs, size_t index) {
  if (index == 2 * runs.size()) return UINT32_MAX;
  return index % 2 == 0 ? runs[index / 2].first : runs[index / 2].last + 1U;
}

Run* sweep_runs(Operator op, Runs left, Runs right, Run* out) {
  bool is_open = false;
  for (size_t i = 0, j = 0; i + j < 2 * (left.size() + right.size());) {
    const uint32_t a = edge_of(left, i);
    const uint32_t b = edge_of(right, j);
    i += static_cast<size_t>(a <= b);
    j += static_cast<size_t>(b <= a);
    if (keeps(op, i % 2 == 1, j % 2 == 1) == is_open) continue;
    is_open = !is_open;
    if (is_open) {
      out->first = low_of(std::min(a, b));
    } else {
      (out++)->last = low_of(std::min(a, b) - 1);
    }
  }
  return out;
}

}  // namespace

Container combine_runs(Operator op, const Container& left, const Container& right, Arena& arena) {
  Run* const out = arena.take<Run>(size_t{left.run_count} + right.run_count + 1);
  const Run* end = nullptr;
  if (op == Operator::kIntersection) {
    end = intersect_runs(left.runs(), right.runs(), out);
  } else if (op == Operator::kUnion) {
    end = unite_runs(left.runs(), right.runs(), out);
  } else {
    end = sweep_runs(op, left.runs(), right.runs(), out);
  }
  const Runs runs = arena.trim<Run>(out, end);
  return Container::of_runs(left.start, runs, total_length(runs));
}

uint16_t* filter_by_runs(Lows values, Runs runs, bool wanted, uint16_t* out) {
  if (values.size() > 8 * runs.size()) {
    for (const Run run : runs) {
      const size_t before = count_below(values, run.first);
      const size_t through =
          count_passing(values.size(), [&](size_t i) { return values[i] <= run.last; });
      const Lows kept = wanted ? values.subspan(before, through - before) : values.first(before);
      out = std::ranges::copy(kept, out).out;
      values = values.subspan(through);
    }
    return wanted ? out : std::ranges::copy(values, out).out;
  }
  // The searches do not wait for each other, as the steps of a merge would.
  for (const uint16_t value : values) {
    const Run run = runs[std::min(runs_below(runs, value), runs.size() - 1)];
    const bool is_present = low_of(size_t{value} - run.first) < length_of(run);
    *out = value;
    out += static_cast<size_t>(is_present == wanted);
  }
  return out;
}

}  // namespace venn
