#include "venn/core/ids/ref_counts.h"

#include <algorithm>

namespace venn {
namespace {

using Bitmap = std::array<uint64_t, kBitmapWords>;

// Whether a pass over whole planes beats a ripple for each id or run.
bool is_worth_a_pass(const Container& ids) {
  constexpr size_t kFewestItems = 192;
  return (ids.is_runs() ? ids.run_count + (ids.size / 64) : ids.size) >= kFewestItems ||
         ids.is_bitmap();
}

const uint64_t* bits_of(const Container& ids, Bitmap& spare) {
  if (ids.is_bitmap()) return ids.bitmap();
  spare.fill(0);
  ids.add_to(spare.data());
  return spare.data();
}

}  // namespace

void RefCounts::retain(const Container& ids) {
  Chunk& chunk = chunk_to_raise(ids.start, ids.size);
  if (!is_worth_a_pass(ids)) {
    ids.for_each_word([&](size_t word, uint64_t bits) { add(chunk, word, bits); });
    return;
  }
  Bitmap carries;
  if (vector_kernels().increment_counts(bits_of(ids, carries), chunk.planes, carries.data()))
    std::ranges::copy(carries, add_plane(chunk));
}

void RefCounts::release(const Container& ids) {
  const size_t chunk = ids.start / kChunkSize;
  Bitmap zeroed;
  if (!is_worth_a_pass(ids)) {
    ids.for_each_word([&](size_t word, uint64_t bits) { subtract(chunk, word, bits); });
  } else if (vector_kernels().decrement_counts(bits_of(ids, zeroed), chunks_[chunk].planes,
                                               zeroed.data())) {
    for (size_t word = 0; word < kBitmapWords; ++word) {
      if (zeroed[word] != 0) note_suspect(chunk, word);
    }
  }
  note_released(chunk, ids.size);
}

size_t RefCounts::count_of(uint64_t id) const {
  const std::vector<uint64_t>& planes = chunks_[id / kChunkSize].planes;
  size_t count = 0;
  for (size_t bit = 0; bit * kBitmapWords < planes.size(); ++bit)
    count |= static_cast<size_t>(has_bit(&planes[bit * kBitmapWords], low_of(id))) << bit;
  return count;
}

uint64_t RefCounts::held_in(size_t word) const {
  const std::vector<uint64_t>& planes = chunks_[word / kBitmapWords].planes;
  uint64_t held = 0;
  for (size_t at = word % kBitmapWords; at < planes.size(); at += kBitmapWords) held |= planes[at];
  return held;
}

size_t RefCounts::take_suspect() {
  const size_t index = queue_.back();
  Chunk& chunk = chunks_[index];
  const auto has_bits = [](uint64_t bits) { return bits != 0; };
  auto* const group = std::ranges::find_if(chunk.suspects, has_bits);
  const auto word =
      static_cast<size_t>(((group - chunk.suspects.begin()) * 64) + std::countr_zero(*group));
  *group &= *group - 1;
  --suspect_count_;
  chunk.is_queued = std::any_of(group, chunk.suspects.end(), has_bits);
  if (!chunk.is_queued) queue_.pop_back();
  return (index * kBitmapWords) + word;
}

uint64_t* RefCounts::add_plane(Chunk& chunk) {
  const size_t end = chunk.planes.size();
  chunk.planes.reserve(end + kBitmapWords);  // or it would double
  chunk.planes.resize(end + kBitmapWords);
  plane_bytes_ += kBitmapBytes;
  return &chunk.planes[end];
}

void RefCounts::subtract(size_t chunk, size_t word, uint64_t borrow) {
  std::vector<uint64_t>& planes = chunks_[chunk].planes;
  uint64_t zeroed = borrow;
  for (size_t at = word; at < planes.size() && (borrow | zeroed) != 0; at += kBitmapWords) {
    planes[at] ^= borrow;
    borrow &= planes[at];
    zeroed &= ~planes[at];
  }
  if (zeroed != 0) note_suspect(chunk, word);
}

void RefCounts::note_suspect(size_t chunk, size_t word) {
  uint64_t& group = chunks_[chunk].suspects[word / 64];
  suspect_count_ += (group & bit_of(word)) == 0 ? 1U : 0U;
  group |= bit_of(word);
  if (!std::exchange(chunks_[chunk].is_queued, true))
    queue_.push_back(static_cast<uint32_t>(chunk));
}

void RefCounts::note_released(size_t chunk, size_t references) {
  Chunk& lowered = chunks_[chunk];
  lowered.references -= references;
  if (lowered.references != 0) return;
  plane_bytes_ -= lowered.planes.size() * sizeof(uint64_t);
  lowered.planes = std::vector<uint64_t>();
}

}  // namespace venn
