// Part of each_target.h.

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<uint64_t, 8>;
inline constexpr size_t kWordLanes = hn::MaxLanes(Words());

enum class Logic : uint8_t { kAnd, kOr, kAndNot, kXor };

template <Logic kLogic>
HWY_INLINE hn::Vec<Words> apply(hn::Vec<Words> left, hn::Vec<Words> right) {
  if constexpr (kLogic == Logic::kAnd) return hn::And(left, right);
  if constexpr (kLogic == Logic::kOr) return hn::Or(left, right);
  if constexpr (kLogic == Logic::kAndNot) return hn::AndNot(right, left);
  return hn::Xor(left, right);
}

// From bytes of any type and alignment.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_unaligned(Tag d, const void* bytes) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, load<hn::TFromD<Tag>>(bytes));
#else
  return hn::BitCast(
      d, hn::LoadU(hn::Repartition<uint8_t, Tag>(), static_cast<const uint8_t*>(bytes)));
#endif
}

// Counts the bits of a stride of words. Counts stay in bytes until the end, which halves the work.
class BitTally {
 public:
  static constexpr size_t kStride = 16 * kWordLanes;

#if HWY_TARGET == HWY_SCALAR
  HWY_INLINE void add(hn::Vec<Words> words) { counts_ += hwy::PopCount(hn::GetLane(words)); }
  HWY_INLINE size_t total() const { return counts_; }

 private:
  size_t counts_ = 0;
#else
  HWY_INLINE BitTally() : counts_(hn::Zero(Counts())) {}

  HWY_INLINE void add(hn::Vec<Words> words) {
    counts_ = hn::Add(counts_, hn::PopulationCount(hn::BitCast(Counts(), words)));
  }
  HWY_INLINE size_t total() const {
    return hn::GetLane(hn::SumOfLanes(Words(), hn::SumsOf8(counts_)));
  }

 private:
  using Counts = hn::Repartition<uint8_t, Words>;

  hn::Vec<Counts> counts_;
#endif
};

template <Logic kLogic, bool kStores = true>
size_t combine_bitmaps(const uint64_t* left, const uint64_t* right, uint64_t* out) {
  const Words d;
  size_t total = 0;
  for (size_t begin = 0; begin < kBitmapWords; begin += BitTally::kStride) {
    BitTally tally;
    for (size_t i = begin; i < begin + BitTally::kStride; i += kWordLanes) {
      const auto words = apply<kLogic>(hn::LoadU(d, left + i), hn::LoadU(d, right + i));
      if constexpr (kStores) hn::StoreU(words, d, out + i);
      tally.add(words);
    }
    total += tally.total();
  }
  return total;
}

inline size_t count_shared_bits(const uint64_t* left, const uint64_t* right) {
  return combine_bitmaps<Logic::kAnd, false>(left, right, nullptr);
}

inline void add_bitmap(const uint64_t* added, uint64_t* bitmap) {
  const Words d;
  for (size_t i = 0; i < kBitmapWords; i += kWordLanes)
    hn::StoreU(hn::Or(hn::LoadU(d, added + i), hn::LoadU(d, bitmap + i)), d, bitmap + i);
}

HWY_INLINE void add_value(size_t value, uint64_t* bitmap) {
  bitmap[value / 64] |= uint64_t{1} << (value % 64);
}

// Neighbours often share a word, and would wait for each other. Four distant ones do not.
inline void add_values(VectorKernels::Values values, uint64_t* bitmap) {
  const size_t quarter = values.size() / 4;
  for (size_t i = 0; i < quarter; ++i) {
    for (size_t part = 0; part < 4; ++part) add_value(values[(part * quarter) + i], bitmap);
  }
  for (const uint16_t value : values.subspan(4 * quarter)) add_value(value, bitmap);
}

inline void add_runs(std::span<const Run> runs, uint64_t* bitmap) {
  for (const Run run : runs) {
    const size_t word = run.first / 64;
    const size_t shift = run.first % 64;
    const size_t extra = size_t{run.last} - run.first;
    if (extra < 64) [[likely]] {
      // Writing the next word even when nothing spills into it saves an unpredictable branch.
      const uint64_t ones = (uint64_t{2} << extra) - 1;
      bitmap[word] |= ones << shift;
      bitmap[(word + 1) % kBitmapWords] |= (ones >> 1) >> (63 - shift);
    } else {
      bitmap[word] |= UINT64_MAX << shift;
      std::fill(bitmap + word + 1, bitmap + (run.last / 64), UINT64_MAX);
      bitmap[run.last / 64] |= UINT64_MAX >> (63 - (run.last % 64));
    }
  }
}

// A full adder for each bit: adds two vectors to the one at `sum`, and returns the carry.
HWY_INLINE hn::Vec<Words> add_two(hn::Vec<Words> first, hn::Vec<Words> second, uint64_t* sum) {
  const auto before = hn::LoadU(Words(), sum);
  const auto either = hn::Xor(first, second);
  hn::StoreU(hn::Xor(before, either), Words(), sum);
  return hn::Or(hn::And(first, second), hn::And(before, either));
}

// Four at a time, so that only one carry for the four ripples through the upper planes.
inline void tally_bitmaps(const std::array<const uint64_t*, 4>& added, std::span<uint64_t> planes) {
  const Words d;
  const auto [first, second, third, fourth] = added;
  for (size_t i = 0; i < kBitmapWords; i += kWordLanes) {
    const auto twos = add_two(hn::LoadU(d, first + i), hn::LoadU(d, second + i), &planes[i]);
    const auto more_twos = add_two(hn::LoadU(d, third + i), hn::LoadU(d, fourth + i), &planes[i]);
    auto carry = add_two(twos, more_twos, &planes[kBitmapWords + i]);
    for (size_t at = (2 * kBitmapWords) + i; at < planes.size(); at += kBitmapWords) {
      const auto before = hn::LoadU(d, &planes[at]);
      hn::StoreU(hn::Xor(before, carry), d, &planes[at]);
      carry = hn::And(before, carry);
    }
  }
}

inline bool increment_counts(const uint64_t* bitmap, std::span<uint64_t> planes, uint64_t* out) {
  const Words d;
  auto any = hn::Zero(d);
  for (size_t i = 0; i < kBitmapWords; i += kWordLanes) {
    auto carry = hn::LoadU(d, bitmap + i);
    for (size_t at = i; at < planes.size(); at += kBitmapWords) {
      const auto before = hn::LoadU(d, &planes[at]);
      hn::StoreU(hn::Xor(before, carry), d, &planes[at]);
      carry = hn::And(before, carry);
    }
    hn::StoreU(carry, d, out + i);
    any = hn::Or(any, carry);
  }
  return !hn::AllTrue(d, hn::Eq(any, hn::Zero(d)));
}

inline bool decrement_counts(const uint64_t* bitmap, std::span<uint64_t> planes, uint64_t* out) {
  const Words d;
  auto any = hn::Zero(d);
  for (size_t i = 0; i < kBitmapWords; i += kWordLanes) {
    auto borrow = hn::LoadU(d, bitmap + i);
    auto zeroed = borrow;
    for (size_t at = i; at < planes.size(); at += kBitmapWords) {
      const auto after = hn::Xor(hn::LoadU(d, &planes[at]), borrow);
      hn::StoreU(after, d, &planes[at]);
      borrow = hn::And(after, borrow);
      zeroed = hn::AndNot(after, zeroed);
    }
    hn::StoreU(zeroed, d, out + i);
    any = hn::Or(any, zeroed);
  }
  return !hn::AllTrue(d, hn::Eq(any, hn::Zero(d)));
}

inline size_t count_bits(const void* unaligned, size_t words) {
  const auto* bytes = static_cast<const char*>(unaligned);
  size_t total = 0;
  for (; words >= BitTally::kStride; words -= BitTally::kStride) {
    BitTally tally;
    for (size_t i = 0; i < BitTally::kStride; i += kWordLanes, bytes += 8 * kWordLanes)
      tally.add(load_unaligned(Words(), bytes));
    total += tally.total();
  }
  for (; words > 0; --words, bytes += 8) total += hwy::PopCount(load<uint64_t>(bytes));
  return total;
}

// A run begins at each set bit whose lower neighbour is clear.
inline size_t count_bitmap_runs(const uint64_t* bitmap, size_t enough) {
  const Words d;
  std::array<uint64_t, kWordLanes> before_first{};
  std::copy_n(bitmap, kWordLanes - 1, before_first.begin() + 1);
  size_t runs = 0;
  for (size_t begin = 0; begin < kBitmapWords && runs < enough; begin += BitTally::kStride) {
    BitTally tally;
    for (size_t i = begin; i < begin + BitTally::kStride; i += kWordLanes) {
      const auto words = hn::LoadU(d, bitmap + i);
      const auto before = hn::LoadU(d, i == 0 ? before_first.data() : bitmap + i - 1);
      tally.add(hn::AndNot(hn::Or(hn::ShiftLeft<1>(words), hn::ShiftRight<63>(before)), words));
    }
    runs += tally.total();
  }
  return runs;
}

inline uint16_t select_bit(const uint64_t* bitmap, size_t rank) {
  constexpr size_t kStride = BitTally::kStride;
  size_t word = 0;
  for (size_t count = 0; (count = count_bits(bitmap + word, kStride)) <= rank; word += kStride)
    rank -= count;
  for (size_t count = 0; (count = hwy::PopCount(bitmap[word])) <= rank; ++word) rank -= count;
  uint64_t bits = bitmap[word];
  for (; rank > 0; --rank) bits &= bits - 1;
  return static_cast<uint16_t>((word * 64) + static_cast<size_t>(std::countr_zero(bits)));
}

// Visits only the words that have bits, and writes two values whether or not there are two: how
// many a word holds cannot be predicted.
inline void list_bits(const uint64_t* bitmap, uint16_t* out) {
  const Words d;
  for (size_t begin = 0; begin < kBitmapWords; begin += 64) {
    uint64_t occupied = 0;
    for (size_t i = 0; i < 64; i += kWordLanes) {
      std::array<uint8_t, 8> lanes{};
      hn::StoreMaskBits(d, hn::Ne(hn::LoadU(d, bitmap + begin + i), hn::Zero(d)), lanes.data());
      occupied |= uint64_t{lanes[0]} << i;
    }
    for (; occupied != 0; occupied &= occupied - 1) {
      const size_t word = begin + static_cast<size_t>(std::countr_zero(occupied));
      uint64_t bits = bitmap[word];
      uint16_t* next = std::exchange(out, out + hwy::PopCount(bits));
      do {
        for (int i = 0; i < 2; ++i, bits &= bits - 1)
          *next++ =
              static_cast<uint16_t>((word * 64) + static_cast<size_t>(std::countr_zero(bits)));
      } while (bits != 0);
    }
  }
}

inline size_t filter_by_bitmap(VectorKernels::Values values, const uint64_t* bitmap, bool wanted,
                               uint16_t* out) {
  const uint64_t flip = wanted ? 0 : 1;
  size_t kept = 0;
  for (const uint16_t value : values) {
    out[kept] = value;
    kept += ((bitmap[value / 64] >> (value % 64)) & 1) ^ flip;
  }
  return kept;
}

inline size_t count_in_bitmap(VectorKernels::Values values, const uint64_t* bitmap) {
  size_t count = 0;
#pragma GCC unroll 4
  for (const uint16_t value : values) count += (bitmap[value / 64] >> (value % 64)) & 1;
  return count;
}

}  // namespace venn::HWY_NAMESPACE
