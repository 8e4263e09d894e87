// Part of each_target.h. Each of these goes through the shorter side one item at a time, and skips
// through the runs of the longer a vector at a time.

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using RunLanes = hn::CappedTag<uint32_t, 8>;
inline constexpr size_t kRunLanes = hn::MaxLanes(RunLanes());

// How many of a vector of runs end below the value. As a word, a run has its end in the high half.
HWY_INLINE size_t count_ending_below(const Run* runs, int32_t value) {
  const hn::RebindToSigned<RunLanes> d;
  const auto lasts = hn::ShiftRight<16>(load_unaligned(RunLanes(), runs));
  return hn::CountTrue(d, hn::Lt(hn::BitCast(d, lasts), hn::Set(d, value)));
}

// Finds the first run that does not end below each of some ascending values.
class RunFinder {
 public:
  explicit RunFinder(std::span<const Run> runs) : runs_(runs) {}

  HWY_INLINE size_t find(int32_t value) {
    if (runs_.size() < kRunLanes) {
      size_t below = 0;
      for (const Run run : runs_) below += static_cast<size_t>(run.last < value);
      return below;
    }
    const size_t last_base = runs_.size() - kRunLanes;
    while (base_ < last_base && runs_[base_ + kRunLanes - 1].last < value)
      base_ = std::min(base_ + kRunLanes, last_base);
    return base_ + count_ending_below(&runs_[base_], value);
  }

 private:
  std::span<const Run> runs_;
  size_t base_ = 0;
};

template <typename Visit>
HWY_INLINE void for_each_overlap(std::span<const Run> few, std::span<const Run> many, Visit visit) {
  RunFinder finder(many);
  for (const Run run : few) {
    for (size_t i = finder.find(run.first); i < many.size() && many[i].first <= run.last; ++i)
      visit(Run{std::max(run.first, many[i].first), std::min(run.last, many[i].last)});
  }
}

inline Run* intersect_runs(std::span<const Run> few, std::span<const Run> many, Run* out) {
  for_each_overlap(few, many, [&](Run overlap) { *out++ = overlap; });
  return out;
}

inline size_t count_shared_runs(std::span<const Run> few, std::span<const Run> many) {
  size_t total = 0;
  for_each_overlap(few, many, [&](Run overlap) { total += overlap.last + 1U - overlap.first; });
  return total;
}

HWY_INLINE Run* copy_runs(std::span<const Run> runs, size_t begin, size_t end, Run* out) {
  if (end - begin > kRunLanes || begin + kRunLanes > runs.size())
    return std::copy(runs.data() + begin, runs.data() + end, out);
  std::memcpy(out, &runs[begin], kRunLanes * sizeof(Run));
  return out + (end - begin);
}

inline Run* unite_runs(std::span<const Run> few, std::span<const Run> many, Run* out) {
  RunFinder finder(many);
  size_t copied = 0;
  int32_t last_written = -2;
  for (Run run : few) {
    if (run.first <= last_written + 1) {
      --out;
      run = {out->first, std::max(run.last, out->last)};
    } else {
      const size_t apart = finder.find(run.first - 1);
      out = copy_runs(many, std::exchange(copied, apart), apart, out);
    }
    for (; copied < many.size() && many[copied].first <= run.last + 1; ++copied)
      run = {std::min(run.first, many[copied].first), std::max(run.last, many[copied].last)};
    *out++ = run;
    last_written = run.last;
  }
  return copy_runs(many, copied, many.size(), out);
}

inline Run* subtract_runs(std::span<const Run> left, std::span<const Run> right, Run* out) {
  RunFinder finder(right);
  for (const Run run : left) {
    int32_t first = run.first;
    for (size_t i = finder.find(first); i < right.size() && right[i].first <= run.last; ++i) {
      *out = {static_cast<uint16_t>(first), static_cast<uint16_t>(right[i].first - 1)};
      out += static_cast<size_t>(first < right[i].first);
      first = right[i].last + 1;
    }
    *out = {static_cast<uint16_t>(first), run.last};
    out += static_cast<size_t>(first <= run.last);
  }
  return out;
}

inline uint16_t* filter_by_runs(VectorKernels::Values values, std::span<const Run> runs,
                                bool wanted, uint16_t* out) {
  RunFinder finder(runs);
  for (const uint16_t value : values) {
    const Run run = runs[std::min(finder.find(value), runs.size() - 1)];
    const bool is_present = static_cast<uint16_t>(value - run.first) <= run.last - run.first;
    *out = value;
    out += static_cast<size_t>(is_present == wanted);
  }
  return out;
}

inline size_t count_run_values(std::span<const Run> runs) {
  const RunLanes d;
  auto spans = hn::Zero(d);
  for (; runs.size() >= kRunLanes; runs = runs.subspan(kRunLanes)) {
    const auto words = load_unaligned(d, runs.data());
    const auto span = hn::Sub(hn::ShiftRight<16>(words), hn::And(words, hn::Set(d, UINT16_MAX)));
    spans = hn::Add(spans, hn::Add(span, hn::Set(d, 1)));
  }
  size_t total = hn::GetLane(hn::SumOfLanes(d, spans));
  for (const Run run : runs) total += size_t{run.last} - run.first + 1;
  return total;
}

}  // namespace venn::HWY_NAMESPACE
