#include "venn/core/strings/hash_index.h"

#include <algorithm>
#include <span>
#include <utility>

namespace venn {
namespace {

// Of a bucket's nine slots, in hundredths. A segment grows past the first, to at most the second.
constexpr size_t kMostPerBucket = 780;
constexpr size_t kAimedPerBucket = 720;
// The mean size of segments at which one is split. They merge at an eighth of it.
constexpr size_t kSplitSize = 2048;

// One of the allocator's size classes, of which there are four to each doubling.
size_t buckets_for(size_t entries) {
  const size_t least = (entries * 100 / kAimedPerBucket) + 1;
  const size_t step = std::max<size_t>(std::bit_floor(least) / 4, 1);
  return (least + step - 1) & ~(step - 1);
}

}  // namespace

[[gnu::always_inline]] inline void HashIndex::Segment::place(uint32_t hash, uint32_t number) {
  size_t at = home(hash);
  for (; buckets[at].size() == kSlots; at = after(at)) {
    if (buckets[at].passers() < Bucket::kMostPassers) buckets[at].state += Bucket::kPasser;
  }
  Bucket& bucket = buckets[at];
  const size_t slot = bucket.size();
  ++bucket.state;
  bucket.tags[slot] = tag_of(hash);
  bucket.rests[slot] = rest_of(hash);
  bucket.numbers[slot] = number;
  ++size;
}

template <typename Visit>
void HashIndex::Segment::for_each(Visit visit) const {
  for (const Bucket& bucket : std::span(buckets.data(), bucket_count)) {
    for (size_t slot = 0, end = bucket.size(); slot < end; ++slot)
      visit(hash_from(bucket.tags[slot], bucket.rests[slot]), bucket.numbers[slot]);
  }
}

void HashIndex::insert(uint32_t hash, uint32_t number) {
  while (segments_.size() < kLeastSegments) segments_.push_back(make_segment(0));
  Segment& segment = segments_[segment_of(hash)];
  segment.place(hash, number);
  ++size_;
  if (size_t{segment.size} * 100 > segment.bucket_count * kMostPerBucket) {
    refit(segment, with_room(segment.size));
    note_if_loose(segment_of(hash));
  }
  // Segments that are sure to be split are split while they are small.
  if (std::clamp(expected_, size_, 4 * size_) > segments_.size() * kSplitSize) split();
}

void HashIndex::erase(uint32_t hash, uint32_t number) {
  Segment& segment = segments_[segment_of(hash)];
  for (size_t at = segment.home(hash);; at = segment.after(at)) {
    Bucket& bucket = segment.buckets[at];
    unsigned matches = bucket.with_tag(tag_of(hash));
    for (; matches != 0; matches &= matches - 1) {
      const auto slot = static_cast<size_t>(std::countr_zero(matches));
      if (bucket.numbers[slot] != number) continue;
      --bucket.state;
      bucket.tags[slot] = bucket.tags[bucket.size()];
      bucket.rests[slot] = bucket.rests[bucket.size()];
      bucket.numbers[slot] = bucket.numbers[bucket.size()];
      break;
    }
    if (matches != 0) break;
    if (bucket.passers() < Bucket::kMostPassers) bucket.state -= Bucket::kPasser;
  }
  --segment.size;
  --size_;
  note_if_loose(segment_of(hash));
}

bool HashIndex::shrink_some() {
  if (expected_ != 0) return false;
  if (size_ < segments_.size() * (kSplitSize / 8) && segments_.size() > kLeastSegments) {
    merge();
    return true;
  }
  if (loose_.empty()) return false;
  const size_t index = loose_.back();
  loose_.pop_back();
  // It may have been merged or rebuilt since.
  if (index < segments_.size() && segments_[index].is_loose)
    refit(segments_[index], segments_[index].size);
  return true;
}

size_t HashIndex::with_room(size_t entries) const {
  if (expected_ == 0) return entries;
  return std::clamp(entries * expected_ / size_, entries * 3 / 2, entries * 4);
}

void HashIndex::note_if_loose(size_t index) {
  Segment& segment = segments_[index];
  // The margin keeps a tiny segment from flipping between two sizes.
  if (segment.is_loose || buckets_for(size_t{segment.size} + 3) >= segment.bucket_count) return;
  segment.is_loose = true;
  loose_.push_back(static_cast<uint32_t>(index));
}

HashIndex::Segment HashIndex::make_segment(size_t entries) {
  const size_t count = buckets_for(entries);
  Segment made{Buffer<Bucket>(count), static_cast<uint32_t>(count)};
  std::fill_n(made.buckets.data(), count, Bucket{});
  bucket_bytes_ += made.buckets.bytes();
  return made;
}

void HashIndex::refit(Segment& segment, size_t entries) {
  Segment fitted = make_segment(entries);
  segment.for_each([&](uint32_t hash, uint32_t number) { fitted.place(hash, number); });
  discard(std::exchange(segment, std::move(fitted)));
}

void HashIndex::split() {
  const size_t index = segments_.size() - round_;
  Segment& whole = segments_[index];
  const auto side_of = [bit = round_](uint32_t hash) { return (hash & bit) != 0 ? 1U : 0U; };
  size_t upper = 0;
  whole.for_each([&](uint32_t hash, uint32_t) { upper += side_of(hash); });
  std::array halves = {make_segment(with_room(whole.size - upper)), make_segment(with_room(upper))};
  whole.for_each(
      [&](uint32_t hash, uint32_t number) { halves[side_of(hash)].place(hash, number); });
  discard(std::exchange(whole, std::move(halves[0])));
  segments_.push_back(std::move(halves[1]));
  note_if_loose(index);
  note_if_loose(segments_.size() - 1);
  round_ = std::bit_floor(segments_.size());
}

void HashIndex::merge() {
  const Segment upper = std::move(segments_.back());
  segments_.pop_back();
  round_ = std::bit_floor(segments_.size());
  Segment& lower = segments_[segments_.size() - round_];
  Segment whole = make_segment(size_t{lower.size} + upper.size);
  const auto place = [&](uint32_t hash, uint32_t number) { whole.place(hash, number); };
  lower.for_each(place);
  upper.for_each(place);
  discard(upper);
  discard(std::exchange(lower, std::move(whole)));
}

}  // namespace venn
