// Part of each_target.h.

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline size_t count_array_runs(VectorKernels::Values values) {
  const hn::CappedTag<uint16_t, 32> d;
  const size_t lanes = hn::Lanes(d);
  size_t runs = values.size();
  size_t i = 1;
  for (; i + lanes <= values.size(); i += lanes) {
    const auto gaps = hn::Sub(hn::LoadU(d, &values[i]), hn::LoadU(d, &values[i - 1]));
    runs -= hn::CountTrue(d, hn::Eq(gaps, hn::Set(d, 1)));
  }
  for (; i < values.size(); ++i) runs -= values[i] - values[i - 1] == 1 ? 1U : 0U;
  return runs;
}

inline size_t count_shared_by_merging(VectorKernels::Values left, VectorKernels::Values right) {
  size_t shared = 0;
  for (size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    const uint16_t a = left[i];
    const uint16_t b = right[j];
    shared += static_cast<size_t>(a == b);
    i += static_cast<size_t>(a <= b);
    j += static_cast<size_t>(b <= a);
  }
  return shared;
}

#if HWY_TARGET == HWY_SCALAR

inline size_t count_shared_values(VectorKernels::Values few, VectorKernels::Values many) {
  return count_shared_by_merging(few, many);
}

// With a single lane, the caller's merge is the best there is.
inline VectorKernels::Progress filter_by_array(VectorKernels::Values, VectorKernels::Values, bool,
                                               uint16_t*) {
  return {};
}
inline VectorKernels::Progress unite_arrays(VectorKernels::Values, VectorKernels::Values,
                                            uint16_t*) {
  return {};
}

#else

using Eight = hn::FixedTag<uint16_t, 8>;
using EightValues = hn::Vec<Eight>;

// For each choice of lanes, the bytes that bring them to the front.
inline constexpr auto kGatherings = [] {
  std::array<std::array<uint16_t, 8>, 256> gatherings{};
  for (size_t lanes = 0; lanes < gatherings.size(); ++lanes) {
    for (size_t lane = 0, count = 0; lane < 8; ++lane) {
      if (((lanes >> lane) & 1) != 0)
        gatherings[lanes][count++] = static_cast<uint16_t>((lane * 0x0202) + 0x0100);
    }
  }
  return gatherings;
}();

// Highway's own CompressStore, under GCC 12, copies such a table to the stack at every call.
HWY_INLINE size_t store_kept(EightValues values, hn::Mask<Eight> keep, uint16_t* out) {
  const Eight d;
  std::array<uint8_t, 8> lanes{};
  hn::StoreMaskBits(d, keep, lanes.data());
  hn::StoreU(hn::TableLookupBytes(values, hn::LoadU(d, kGatherings[lanes[0]].data())), d, out);
  return hwy::PopCount(lanes[0]);
}

// A vector twice as wide makes two turns of eight values at once.
using Sixteen = hn::CappedTag<uint16_t, 16>;
inline constexpr size_t kTurns = 64 / hn::MaxLanes(Sixteen());

inline constexpr auto kTurnings = [] {
  std::array<uint16_t, 64> turnings{};
  for (size_t i = 0; i < turnings.size(); ++i)
    turnings[i] = static_cast<uint16_t>((((i + (i / 8)) % 8) * 0x0202) + 0x0100);
  return turnings;
}();

// All ones in each of eight lanes at `left` that equals any of eight at `right`.
HWY_INLINE EightValues matches(const uint16_t* left, const uint16_t* right) {
  const Sixteen d;
  const auto values = hn::LoadDup128(d, left);
  const auto others = hn::LoadDup128(d, right);
  auto found = hn::Zero(d);
#pragma GCC unroll 8
  for (size_t turn = 0; turn < kTurns; ++turn) {
    const auto turned = hn::TableLookupBytes(others, hn::LoadU(d, &kTurnings[turn * hn::Lanes(d)]));
    found = hn::Or(found, hn::VecFromMask(d, hn::Eq(values, turned)));
  }
#if HWY_MAX_BYTES > 16
  return hn::Or(hn::LowerHalf(found), hn::UpperHalf(Eight(), found));
#else
  return found;
#endif
}

// For two arrays of at least eight. The last block of each is moved back to be whole, and the
// lanes that it then repeats are left out.
inline size_t count_shared_in_blocks(VectorKernels::Values left, VectorKernels::Values right) {
  const Eight d;
  size_t shared = 0;
  size_t i = 0;
  size_t j = 0;
  while (i + 8 <= left.size() && j + 8 <= right.size()) {
    shared += hn::CountTrue(d, hn::MaskFromVec(matches(&left[i], &right[j])));
    const uint16_t left_last = left[i + 7];
    const uint16_t right_last = right[j + 7];
    i += 8 * static_cast<size_t>(left_last <= right_last);
    j += 8 * static_cast<size_t>(right_last <= left_last);
  }
  if (i + 8 <= left.size()) {
    std::swap(left, right);
    std::swap(i, j);
  }
  // Now under eight of the left remain. Those that equal a value before `j` have been counted.
  if (i == left.size() || j == right.size()) return shared;
  const uint16_t* const last_block = &left[left.size() - 8];
  auto found = hn::Zero(d);
  for (size_t at = j; at < right.size() && right[at] <= left.back(); at += 8)
    found = hn::Or(found, matches(last_block, &right[std::min(at, right.size() - 8)]));
  const auto floor = hn::Set(d, std::max(left[i], right[j]));
  const auto is_old = hn::Lt(hn::LoadU(d, last_block), floor);
  return shared + hn::CountTrue(d, hn::AndNot(is_old, hn::MaskFromVec(found)));
}

inline size_t count_shared_values(VectorKernels::Values few, VectorKernels::Values many) {
  if (few.size() >= 8) return count_shared_in_blocks(few, many);
  if (many.size() < 8) return count_shared_by_merging(few, many);
  const Eight d;
  size_t shared = 0;
  size_t at = 0;
  for (const uint16_t value : few) {
    while (at + 8 < many.size() && many[at + 7] < value) at = std::min(at + 8, many.size() - 8);
    shared += hn::CountTrue(d, hn::Eq(hn::LoadU(d, &many[at]), hn::Set(d, value)));
  }
  return shared;
}

// Compares eight values with eight, and moves on in whichever array ends lower.
inline VectorKernels::Progress filter_by_array(VectorKernels::Values left,
                                               VectorKernels::Values right, bool wanted,
                                               uint16_t* out) {
  const Eight d;
  const auto flip = hn::Set(d, wanted ? 0 : UINT16_MAX);
  VectorKernels::Progress done;
  auto found = hn::Zero(d);
  for (size_t j = 0; done.left + 8 <= left.size() && j + 8 <= right.size();) {
    const auto values = hn::LoadU(d, &left[done.left]);
    found = hn::Or(found, matches(&left[done.left], &right[j]));
    const auto keep = hn::MaskFromVec(hn::Xor(found, flip));
    const size_t kept = store_kept(values, keep, out + done.written);

    const uint16_t left_last = left[done.left + 7];
    const uint16_t right_last = right[j + 7];
    const size_t if_decided = -static_cast<size_t>(left_last <= right_last);
    j += 8 * static_cast<size_t>(right_last <= left_last);
    done.left += 8 & if_decided;
    done.written += kept & if_decided;
    done.right += (j - done.right) & if_decided;
    found = hn::AndNot(hn::Set(d, static_cast<uint16_t>(if_decided)), found);
  }
  return done;
}

// Sorts eight values that rise and then fall, or the reverse.
HWY_INLINE EightValues sort_bitonic(EightValues values) {
  const Eight d;
  const hn::Repartition<uint32_t, Eight> pairs;
  auto other = hn::CombineShiftRightBytes<8>(d, values, values);
  values = hn::ConcatUpperLower(d, hn::Max(values, other), hn::Min(values, other));
  other = hn::BitCast(d, hn::Shuffle2301(hn::BitCast(pairs, values)));
  values = hn::BitCast(d, hn::OddEven(hn::BitCast(pairs, hn::Max(values, other)),
                                      hn::BitCast(pairs, hn::Min(values, other))));
  other = hn::Reverse2(d, values);
  return hn::OddEven(hn::Max(values, other), hn::Min(values, other));
}

// Merges the next eight values with the highest eight so far, and writes the lower half.
inline VectorKernels::Progress unite_arrays(VectorKernels::Values left, VectorKernels::Values right,
                                            uint16_t* out) {
  if (left.size() < 16 || right.size() < 8) return {};
  const Eight d;
  VectorKernels::Progress done{.left = 8};
  auto high = hn::LoadU(d, left.data());
  auto low = hn::Set(d, static_cast<uint16_t>(std::min(left[0], right[0]) - 1));
  while (done.left + 8 <= left.size() && done.right + 8 <= right.size()) {
    const bool from_left = left[done.left] <= right[done.right];
    const uint16_t* const source = from_left ? &left[done.left] : &right[done.right];
    done.left += 8 * static_cast<size_t>(from_left);
    done.right += 8 * static_cast<size_t>(!from_left);

    const auto falling = hn::Reverse(d, hn::LoadU(d, source));
    const auto written = low;
    low = sort_bitonic(hn::Min(high, falling));
    high = sort_bitonic(hn::Max(high, falling));
    const auto previous = hn::CombineShiftRightBytes<14>(d, low, written);
    done.written += store_kept(low, hn::Ne(low, previous), out + done.written);
  }
  // The higher half goes back to the arrays that it came from.
  const uint16_t last = out[done.written - 1];
  const auto count_written = [last](VectorKernels::Values values, size_t count) {
    count = std::min(count + 1, values.size());
    while (count > 0 && values[count - 1] > last) --count;
    return count;
  };
  return {count_written(left, done.left), count_written(right, done.right), done.written};
}

#endif

}  // namespace venn::HWY_NAMESPACE
