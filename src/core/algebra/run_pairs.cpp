#include "venn/core/algebra/run_pairs.h"

#include <algorithm>

namespace venn {
namespace {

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
  const Runs lefts = left.as_runs(arena);
  const Runs rights = right.as_runs(arena);
  const Runs few = lefts.size() < rights.size() ? lefts : rights;
  const Runs many = lefts.size() < rights.size() ? rights : lefts;
  Run* const out = arena.take<Run>(few.size() + many.size() + VectorKernels::kSlack);
  const Run* end = nullptr;
  if (op == Operator::kIntersection) {
    end = vector_kernels().intersect_runs(few, many, out);
  } else if (op == Operator::kUnion) {
    end = vector_kernels().unite_runs(few, many, out);
  } else if (op == Operator::kDifference) {
    end = vector_kernels().subtract_runs(lefts, rights, out);
  } else {
    end = sweep_runs(op, lefts, rights, out);
  }
  const Runs runs = arena.trim<Run>(out, end);
  return Container::of_runs(left.start, runs, total_length(runs));
}

size_t count_shared_by_runs(Runs left, Runs right) {
  if (left.size() > right.size()) std::swap(left, right);
  return vector_kernels().count_shared_runs(left, right);
}

uint16_t* filter_by_runs(Lows values, Runs runs, bool wanted, uint16_t* out) {
  if (values.size() <= 16 * runs.size())
    return vector_kernels().filter_by_runs(values, runs, wanted, out);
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

}  // namespace venn
