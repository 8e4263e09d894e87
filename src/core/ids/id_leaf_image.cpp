// A leaf to and from its stored form, which is trusted in nothing.
#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "venn/core/ids/id_leaf.h"

namespace venn {
namespace {

template <typename T>
bool is_strictly_ascending(std::span<const T> values) {
  // With no early exit, so that it is vectorised.
  unsigned faults = 0;
  for (size_t i = 1; i < values.size(); ++i) faults |= values[i - 1] >= values[i] ? 1U : 0U;
  return faults == 0;
}

bool are_sound_runs(Runs runs, size_t size) {
  size_t lowest = 0;
  for (const Run run : runs) {
    if (run.first < lowest || run.last < run.first) return false;
    lowest = size_t{run.last} + 2;
  }
  return total_length(runs) == size;
}

}  // namespace

IdLeaf::Image IdLeaf::image() const {
  const uint64_t extent = form_ == Form::kBitmap ? first_ : chunks_;
  return {form_, extent, {reinterpret_cast<const char*>(words_.data()), used_}};
}

IdLeaf::IdLeaf(const Image& image) : form_(image.form) {
  if (image.bytes.empty() || image.bytes.size() > kBitmapBytes) return;
  allocate(image.bytes.size());
  std::memcpy(words_.data(), image.bytes.data(), used_);
  if (form_ == Form::kBitmap) {
    chunks_ = 1;
    first_ = image.extent;
    last_ = chunk_last(first_);
  } else if (image.extent <= (is_list() ? 0 : kMaxLoad / kChunkLoad)) {
    chunks_ = static_cast<uint16_t>(image.extent);
  } else {
    return;
  }
  size_ = static_cast<uint32_t>(count_if_sound());
  if (size_ != 0 && form_ != Form::kBitmap) update_bounds();
}

// Zero if it is not.
size_t IdLeaf::count_if_sound() const {
  const Ids words(words_.data(), used_ / sizeof(uint64_t));
  if (is_list())
    return words.size_bytes() == used_ && is_strictly_ascending(words) ? words.size() : 0;
  size_t count = 0;
  if (form_ == Form::kBitmap) {
    if (used_ != kBitmapBytes || low_of(first_) != 0) return 0;
    for (const uint64_t word : words) count += static_cast<size_t>(std::popcount(word));
    return count;
  }
  const size_t header = chunks_ * kChunkOverhead;
  if (chunks_ == 0 || used_ < header || !is_strictly_ascending(Lows(ends(), chunks_)) ||
      ends()[0] == 0 || used_ != header + (size_t{ends()[chunks_ - 1]} * sizeof(uint16_t)))
    return 0;
  for (size_t chunk = 0; chunk < chunks_; ++chunk) {
    if (chunk > 0 && chunk_start(words[chunk]) <= chunk_start(words[chunk - 1])) return 0;
    const Container ids = container(chunk);
    const size_t units = ends()[chunk] - begin_of(chunk);
    if (units > ids.size || ids.bytes() != units * sizeof(uint16_t)) return 0;
    if (ids.is_runs() ? !are_sound_runs(ids.runs(), ids.size) : !is_strictly_ascending(ids.array()))
      return 0;
    count += ids.size;
  }
  return count;
}

}  // namespace venn
