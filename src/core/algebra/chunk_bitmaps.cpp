#include "venn/core/algebra/chunk_bitmaps.h"

namespace venn {
namespace {

constexpr size_t kMostNeighbouringChunks = 32;

size_t chunks_in(Window extent) {
  return (extent.last / kChunkSize) - (extent.first / kChunkSize) + 1;
}

}  // namespace

bool ChunkBitmaps::are_worthwhile(size_t sets, size_t total, Window extent) {
  constexpr size_t kFewestSets = 32;
  constexpr size_t kFewestIdsOfAChunk = 128;
  const size_t chunks = chunks_in(extent);
  return sets >= kFewestSets && chunks <= kMostNeighbouringChunks &&
         total >= chunks * kFewestIdsOfAChunk;
}

ChunkBitmaps::ChunkBitmaps(std::vector<IdReader> sets, Window extent)
    : unread_(std::move(sets)),
      start_(chunk_start(extent.first)),
      words_(chunks_in(extent) * kBitmapWords) {}

bool ChunkBitmaps::step(IdTable& result) {
  constexpr size_t kBytesInAStep = 65536;
  if (unread_.empty()) {
    store(result);
    return false;
  }
  for (size_t bytes = 0; bytes < kBytesInAStep && !unread_.empty();) {
    bytes += add_piece(unread_.back());
    if (unread_.back().done()) unread_.pop_back();
  }
  return true;
}

// Returns about how many bytes it read.
size_t ChunkBitmaps::add_piece(IdReader& set) {
  constexpr size_t kBytesForAVisit = 32;
  size_t bytes = kBytesForAVisit;
  if (set.in_list()) {
    std::array<uint64_t, 512> ids;
    const uint64_t* const end = set.copy_ids(std::min(set.remaining(), ids.size()), ids.data());
    for (const uint64_t id : Ids(ids.data(), end))
      words_[(id - start_) / 64] |= uint64_t{1} << (id % 64);
    return bytes + Ids(ids.data(), end).size_bytes();
  }
  for (size_t i = 0; i < set.remaining(); ++i) {
    const Container container = set.container(i);
    container.add_to(&words_[(container.start - start_) / 64]);
    // One run can fill a bitmap.
    bytes += kBytesForAVisit + container.bytes() + (container.size / 64);
  }
  set.skip(set.remaining());
  return bytes;
}

void ChunkBitmaps::store(IdTable& result) {
  std::array<Container, kMostNeighbouringChunks> containers;
  size_t count = 0;
  for (size_t word = 0; word < words_.size(); word += kBitmapWords) {
    const size_t size = vector_kernels().count_bits(&words_[word], kBitmapWords);
    if (size != 0)
      containers[count++] = Container::of_bitmap(start_ + (64 * word), &words_[word], size);
  }
  result.append(IdBlock(Containers(containers.data(), count)));
}

}  // namespace venn
