// Highway includes this once for each instruction set, so it has no guard.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using SlotIndex = StringSegment::Index;

// Not CompressStore, for which GCC 12 copies Highway 1.0's table of shuffles at every call.
HWY_INLINE size_t pack_occupied(std::span<const uint32_t> slots, uint32_t* out) {
  size_t packed = 0;
#pragma GCC unroll 8
  for (const uint32_t slot : slots) {
    out[packed] = slot;
    packed += static_cast<size_t>(slot != SlotIndex::kEmpty);
  }
  return packed;
}

inline size_t unpack_slots(const SegmentPass& pass, std::span<const uint32_t> slots,
                           uint64_t prefix, Stored* out) {
  constexpr size_t kBatch = 256;
  const hn::CappedTag<uint64_t, 4> wide;
  const hn::Rebind<uint32_t, decltype(wide)> narrow;
  const auto arena = hn::Set(wide, std::bit_cast<uint64_t>(pass.segment.arena().data()));
  const int shift = 48 - static_cast<int>(pass.segment.depth());
  Pacer pacer(pass, pass.segment.size() / hn::Lanes(wide));
  std::array<uint32_t, kBatch + VectorKernels::kSlack> packed;
  size_t total = 0;
  for (size_t first = 0; first < slots.size(); first += kBatch) {
    const auto batch = slots.subspan(first, std::min(kBatch, slots.size() - first));
    const size_t count = pack_occupied(batch, packed.data());
    for (size_t at = 0; at < count; at += hn::Lanes(wide)) {
      pacer.turn();
      const auto some = hn::PromoteTo(wide, hn::LoadU(narrow, &packed[at]));
      const auto tags = hn::ShiftRight<SlotIndex::kPayloadBits>(some);
      const auto hashes = hn::Or(hn::Set(wide, prefix), hn::ShiftLeftSame(tags, shift));
      const auto records = hn::Add(arena, hn::And(some, hn::Set(wide, UINT16_MAX)));
      hn::StoreInterleaved2(hashes, records, wide, reinterpret_cast<uint64_t*>(out + total + at));
    }
    total += count;
  }
  return total;
}

// The keys are taken this many at a time, so that their cells stay in the nearest cache.
inline constexpr uint32_t kCells = 4096;

// Cells left from earlier stretches do no harm, because they hold other keys.
HWY_INLINE void spread_stretch(const TagKeys& keys, uint32_t last_key, uint32_t* cells) {
  const std::span slots(keys.start_of(last_key - (kCells - 1)), keys.start_of(last_key));
#pragma GCC unroll 4
  for (const uint32_t slot : slots) cells[keys.of_slot(slot) % kCells] = slot;
  // Empty slots land in the last cell, where they would pass for the greatest key.
  const uint32_t last = keys.slot_for(last_key);
  cells[kCells - 1] = last == SlotIndex::kEmpty ? 0 : last;
}

// Spreads the slots over a cell for each key, so that a candidate needs one load and no search.
inline size_t match_tags(const SegmentPass& pass, std::span<const Stored> candidates,
                         unsigned known_bits, TagMatch* out) {
  const TagKeys keys(pass.segment, known_bits);
  std::array<uint32_t, kCells> cells;
  cells.fill(SlotIndex::kEmpty);
  Pacer pacer(pass, candidates.size());
  size_t count = 0;
  for (size_t i = 0; i < candidates.size();) {
    const uint32_t last_key = keys.of_hash(candidates[i].hash) | (kCells - 1);
    spread_stretch(keys, last_key, cells.data());
    for (; i < candidates.size(); ++i) {
      const uint32_t key = keys.of_hash(candidates[i].hash);
      if (key > last_key) break;
      pacer.turn();
      const uint32_t slot = cells[key % kCells];
      store(&out[count], (uint64_t{slot} << 32) | i);
      count += static_cast<size_t>(keys.of_slot(slot) == key);
    }
  }
  return count;
}

// False for a record that is longer than a vector, whether or not the other is the same.
HWY_INLINE bool same_short_record(const char* left, const char* right) {
  const hn::CappedTag<uint8_t, record::kReach> bytes;
  const auto equal = hn::Eq(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(left)),
                            hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(right)));
  uint64_t bits = 0;
  hn::StoreMaskBits(bytes, equal, reinterpret_cast<uint8_t*>(&bits));
  return std::countr_one(bits) > load<uint8_t>(left);
}

HWY_NOINLINE inline bool is_member(const StringSegment& segment, const char* candidate,
                                   const char* likely, const Hasher& hasher) {
  return record::same(candidate, likely) || segment.contains(record::hashed(candidate, hasher));
}

inline size_t confirm_matches(const StringSegment& segment, const Stored* candidates,
                              std::span<TagMatch> matches, const Hasher& hasher) {
  const char* const arena = segment.arena().data();
  TagMatch* out = matches.data();
  for (const TagMatch match : matches) {
    const char* const candidate = candidates[match.candidate].record;
    const char* const likely = arena + SlotIndex::payload_of(match.slot);
    if (same_short_record(candidate, likely)) [[likely]] {
      *out++ = match;
    } else {
      *out = match;
      out += static_cast<size_t>(is_member(segment, candidate, likely, hasher));
    }
  }
  return static_cast<size_t>(out - matches.data());
}

inline constexpr SegmentKernels kSegmentKernels = {unpack_slots, match_tags, confirm_matches};

}  // namespace venn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
