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

#if HWY_TARGET == HWY_SCALAR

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

// All ones in each lane of `left` that equals any lane of `right`.
template <int kTurn = 7>
HWY_INLINE EightValues matches(EightValues left, EightValues right) {
  const Eight d;
  if constexpr (kTurn == 0) {
    return hn::VecFromMask(d, hn::Eq(left, right));
  } else {
    const auto turned = hn::CombineShiftRightBytes<2 * kTurn>(d, right, right);
    return hn::Or(hn::VecFromMask(d, hn::Eq(left, turned)), matches<kTurn - 1>(left, right));
  }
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
    found = hn::Or(found, matches(values, hn::LoadU(d, &right[j])));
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
