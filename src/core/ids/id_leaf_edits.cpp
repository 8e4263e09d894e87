#include <array>
#include <cstring>

#include "venn/core/bytes.h"
#include "venn/core/ids/id_leaf.h"

namespace venn {
namespace {

// Choosing a form reads the whole container, so a large one is reviewed only now and then.
bool is_due_for_review(size_t size, size_t period) { return size < period || size % period == 0; }

}  // namespace

bool IdLeaf::insert(const Spot& spot, uint64_t id) {
  ++size_;
  if (is_counted()) counts_->retain(id);
  if (is_list()) {
    store(splice(spot.rank * sizeof(id), 0, sizeof(id)), id);
  } else if (form_ == Form::kBitmap) {
    words_[low_of(id) / 64] |= uint64_t{1} << (id % 64);
  } else if (!spot.has_chunk) {
    add_chunk(spot.chunk, id);
  } else if (insert_in_chunk(spot, low_of(id))) {
    return true;
  }
  return review_leaf();
}

bool IdLeaf::erase(const Spot& spot, uint64_t id) {
  --size_;
  if (is_counted()) counts_->release(id);
  if (is_list()) {
    splice(spot.rank * sizeof(id), sizeof(id), 0);
  } else if (form_ == Form::kBitmap) {
    words_[low_of(id) / 64] &= ~(uint64_t{1} << (id % 64));
  } else if (low_of(words_[spot.chunk]) == 0) {
    remove_chunk(spot.chunk);
  } else if (erase_in_chunk(spot, low_of(id))) {
    return true;
  }
  return review_leaf();
}

// Replaces `removed` bytes at `offset` with room for `added`, and returns that room.
char* IdLeaf::splice(size_t offset, size_t removed, size_t added) {
  const size_t tail = used_ - offset - removed;
  used_ = static_cast<uint32_t>(offset + added + tail);
  if (used_ > words_.bytes()) allocate(used_);
  char* const room = reinterpret_cast<char*>(words_.data()) + offset;
  std::memmove(room + added, room + removed, tail);
  if (added < removed && used_ + 32 < words_.bytes() * 7 / 8) allocate(used_);
  return reinterpret_cast<char*>(words_.data()) + offset;
}

// The same within a chunk's payload, in 16-bit units.
uint16_t* IdLeaf::splice_payload(size_t chunk, size_t offset, size_t removed, size_t added) {
  const size_t at = (chunks_ * kChunkOverhead) + (2 * (begin_of(chunk) + offset));
  char* const room = splice(at, 2 * removed, 2 * added);
  for (uint16_t& end : std::span(ends(), chunks_).subspan(chunk))
    end = static_cast<uint16_t>(end + added - removed);
  return reinterpret_cast<uint16_t*>(room);
}

void IdLeaf::add_chunk(size_t chunk, uint64_t id) {
  const auto empty_end = static_cast<uint16_t>(begin_of(chunk));
  store(splice((chunks_ * sizeof(id)) + (chunk * 2), 0, 2), empty_end);
  store(splice(chunk * sizeof(id), 0, sizeof(id)), chunk_start(id));
  ++chunks_;
  *splice_payload(chunk, 0, 0, 1) = low_of(id);
}

// For a chunk of one id.
void IdLeaf::remove_chunk(size_t chunk) {
  splice_payload(chunk, 0, 1, 0);
  splice((chunks_ * sizeof(uint64_t)) + (chunk * 2), 2, 0);
  splice(chunk * sizeof(uint64_t), sizeof(uint64_t), 0);
  --chunks_;
}

// These two return whether the chunk has outgrown a packed leaf.

bool IdLeaf::insert_in_chunk(const Spot& spot, uint16_t low) {
  const Container before = container(spot.chunk);
  ++words_[spot.chunk];
  if (before.is_array()) {
    *splice_payload(spot.chunk, spot.rank, 0, 1) = low;
    return review_chunk(spot.chunk, false);
  }
  const Runs runs = before.runs();
  const bool joins_lower = spot.rank > 0 && runs[spot.rank - 1].last + 1 == low;
  const bool joins_upper = spot.rank < runs.size() && runs[spot.rank].first - 1 == low;
  const Run joined = {joins_lower ? runs[spot.rank - 1].first : low,
                      joins_upper ? runs[spot.rank].last : low};
  const size_t begin = spot.rank - (joins_lower ? 1 : 0);
  const size_t end = spot.rank + (joins_upper ? 1 : 0);
  replace_runs(spot.chunk, begin, end, {&joined, 1});
  return review_chunk(spot.chunk, true);
}

bool IdLeaf::erase_in_chunk(const Spot& spot, uint16_t low) {
  const Container before = container(spot.chunk);
  --words_[spot.chunk];
  if (before.is_array()) {
    splice_payload(spot.chunk, spot.rank, 1, 0);
    return review_chunk(spot.chunk, false);
  }
  const Run run = before.runs()[spot.rank];
  std::array<Run, 2> parts{};
  size_t count = 0;
  if (run.first < low) parts[count++] = {run.first, low_of(low - 1U)};
  if (low < run.last) parts[count++] = {low_of(low + 1U), run.last};
  replace_runs(spot.chunk, spot.rank, spot.rank + 1, {parts.data(), count});
  return review_chunk(spot.chunk, true);
}

void IdLeaf::replace_runs(size_t chunk, size_t begin, size_t end, Runs added) {
  uint16_t* out = splice_payload(chunk, 2 * begin, 2 * (end - begin), 2 * added.size());
  for (const Run run : added) {
    *out++ = run.first;
    *out++ = run.last;
  }
}

// Switches an edited chunk between array and runs. True if it needs a bitmap.
bool IdLeaf::review_chunk(size_t chunk, bool was_runs) {
  const size_t size = size_t{low_of(words_[chunk])} + 1;
  const size_t units = ends()[chunk] - begin_of(chunk);
  const bool is_large = 2 * units > kMaxContainerBytes;
  if (!is_large && (was_runs ? units < size : !is_due_for_review(size, 32))) return false;

  const uint16_t* const data = payloads() + begin_of(chunk);
  const Container edited =
      was_runs ? Container::of_runs(0, {reinterpret_cast<const Run*>(data), units / 2}, size)
               : Container::of_array(0, {data, size});
  Container::Form best = edited.best_form(kBitmapFloor);
  const bool needs_bitmap = best == Container::Form::kBitmap;
  // Until it gets one, runs must still be the shorter payload.
  if (needs_bitmap) best = units < size ? edited.form : Container::Form::kArray;
  if (best != edited.form) {
    WorkingMemory memory;
    Arena arena = memory.arena();
    const Container better = edited.in_form(best, arena);
    std::memcpy(splice_payload(chunk, 0, units, better.bytes() / 2), better.data, better.bytes());
  }
  return needs_bitmap;
}

bool IdLeaf::review_leaf() {
  if (form_ == Form::kBitmap)
    return size_ % 64 == 0 && container(0).best_form(kBitmapFloor) != Container::Form::kBitmap;
  update_bounds();
  if (is_list()) return load() > kMaxLoad || (size_ % 32 == 0 && is_worth_packing(ids()));
  return (load() > kMaxLoad && chunks_ > 1) || is_worth_listing(size_, used_);
}

}  // namespace venn
