#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "venn/core/bytes.h"
#include "venn/core/memory.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace venn {

// Numbers by the 32-bit hashes of their strings.
//
// The low bits of a hash choose a segment, by linear hashing, and the high bits a bucket of one
// cache line in it. Each segment is resized by itself, so no write moves more than a few thousand
// entries. The lowest eight bits always choose the segment and an entry keeps the other 24, so
// growth never reads a string, and a hash that matches is nearly always the right one.
class HashIndex {
 public:
  size_t size() const { return size_; }
  size_t memory_usage() const { return bucket_bytes_ + (segments_.capacity() * sizeof(Segment)); }

  [[gnu::always_inline]] void prefetch(uint32_t hash) const {
    if (segments_.empty()) return;
    const Segment& segment = segments_[segment_of(hash)];
    // The next is often needed too, since buckets are kept nearly full.
    const Bucket* const home = &segment.buckets[segment.home(hash)];
    venn::prefetch(home);
    venn::prefetch(home + 1);
  }

  // The first number with this hash that `accepts` returns true for.
  template <typename Accepts>
  [[gnu::always_inline]] std::optional<uint32_t> find(uint32_t hash, Accepts&& accepts) const {
    if (segments_.empty()) return {};
    const Segment& segment = segments_[segment_of(hash)];
    size_t at = segment.home(hash);
    for (size_t left = segment.bucket_count; left > 0; --left, at = segment.after(at)) {
      const Bucket& bucket = segment.buckets[at];
      for (unsigned matches = bucket.with_tag(tag_of(hash)); matches != 0; matches &= matches - 1) {
        const auto slot = static_cast<size_t>(std::countr_zero(matches));
        if (bucket.rests[slot] == rest_of(hash) && accepts(bucket.numbers[slot]))
          return bucket.numbers[slot];
      }
      if (bucket.passers() == 0) break;
    }
    return {};
  }

  // The number must be absent for the first, and present for the second.
  void insert(uint32_t hash, uint32_t number);
  void erase(uint32_t hash, uint32_t number);

  // While it expects to reach a size, it grows in far longer strides. Zero ends that.
  void expect(size_t size) { expected_ = size; }
  // Gives back some of the room that those strides, or erasing, have left. False if there was none.
  bool shrink_some();
  size_t shrinkable() const { return expected_ == 0 ? loose_.size() : 0; }

 private:
  static constexpr size_t kSlots = 9;
  static constexpr size_t kLeastSegments = 256;

  struct Bucket {
    static constexpr uint8_t kPasser = 16;
    static constexpr unsigned kMostPassers = 15;

    unsigned size() const { return state % kPasser; }
    // The entries that found it full and lie further on. At its most, the count sticks.
    unsigned passers() const { return state / kPasser; }
    // A bit for each slot.
    unsigned with_tag(uint8_t tag) const {
#ifdef __SSE2__
      const auto matches = static_cast<unsigned>(_mm_movemask_epi8(
          _mm_cmpeq_epi8(load<__m128i>(this), _mm_set1_epi8(static_cast<char>(tag)))));
#else
      unsigned matches = 0;
      for (size_t slot = 0; slot < kSlots; ++slot) matches |= (tags[slot] == tag ? 1U : 0U) << slot;
#endif
      return matches & ((1U << size()) - 1);
    }

    std::array<uint8_t, kSlots> tags;
    uint8_t state;
    std::array<uint16_t, kSlots> rests;
    std::array<uint32_t, kSlots> numbers;
  };
  static_assert(sizeof(Bucket) == kCacheLine);

  struct Segment {
    size_t home(uint32_t hash) const { return (uint64_t{hash >> 8} * bucket_count) >> 24; }
    size_t after(size_t bucket) const { return bucket + 1 == bucket_count ? 0 : bucket + 1; }
    void place(uint32_t hash, uint32_t number);
    // Calls `visit(hash, number)`. The hash lacks its lowest eight bits.
    template <typename Visit>
    void for_each(Visit visit) const;

    Buffer<Bucket> buckets;
    uint32_t bucket_count = 0;
    uint32_t size = 0;
    bool is_loose = false;
  };

  // The tag has the bits that are the last to choose a segment or a bucket.
  static uint8_t tag_of(uint32_t hash) { return static_cast<uint8_t>(hash >> 16); }
  static uint16_t rest_of(uint32_t hash) {
    return static_cast<uint16_t>((hash >> 24) | (hash & 0xff00));
  }
  static uint32_t hash_from(uint32_t tag, uint32_t rest) {
    return (rest << 24) | (tag << 16) | (rest & 0xff00);
  }

  size_t segment_of(uint32_t hash) const {
    const size_t index = hash & ((2 * round_) - 1);
    return index < segments_.size() ? index : index - round_;
  }
  Segment make_segment(size_t entries);
  void discard(const Segment& segment) { bucket_bytes_ -= segment.buckets.bytes(); }
  size_t with_room(size_t entries) const;
  void note_if_loose(size_t index);
  void refit(Segment& segment, size_t entries);
  void split();
  void merge();

  std::vector<Segment> segments_;
  size_t round_ = kLeastSegments;  // the greatest power of two that is not above their number
  std::vector<uint32_t> loose_;    // the segments that could be smaller
  size_t size_ = 0;
  size_t expected_ = 0;
  size_t bucket_bytes_ = 0;
};

}  // namespace venn
