#include "venn/core/ids/id_leaf.h"

#include <algorithm>
#include <cstring>

namespace venn {
namespace {

// Values are mostly spread evenly, which puts one within a few cache lines of a guess. Those can be
// fetched together, where a search of the whole array waits for each line in turn.
template <typename T>
std::span<const T> values_near(std::span<const T> values, size_t guess) {
  const size_t count = std::min<size_t>(values.size(), sizeof(T) == 2 ? 96 : 32);
  return values.subspan(std::min(guess - std::min(guess, count / 2), values.size() - count), count);
}

template <typename T>
size_t rank_near(std::span<const T> values, T value, size_t guess) {
  const auto near = values_near(values, guess);
  if (value < near.front() || value > near.back()) return count_below(values, value);
  return static_cast<size_t>(near.data() - values.data()) + count_below(near, value);
}

template <typename T>
void prefetch_near(std::span<const T> values, size_t guess) {
  const auto near = values_near(values, guess);
  prefetch(near.data(), near.size_bytes());
  prefetch(&near.back());
}

size_t guess_in_chunk(size_t count, uint16_t low) { return count * low / kChunkSize; }

}  // namespace

IdLeaf::IdLeaf(Ids ids) : size_(static_cast<uint32_t>(ids.size())) {
  allocate(ids.size_bytes());
  std::ranges::copy(ids, words_.data());
  update_bounds();
}

IdLeaf::IdLeaf(Containers containers)
    : first_(containers.front().start),
      last_(chunk_last(containers.back().start)),
      chunks_(static_cast<uint16_t>(containers.size())),
      form_(containers.front().is_bitmap() ? Form::kBitmap : Form::kPacked) {
  size_t payload = 0;
  for (const Container& each : containers) {
    size_ += each.size;
    payload += each.bytes();
  }
  if (form_ == Form::kBitmap) {
    allocate(kBitmapBytes);
    std::memcpy(words_.data(), containers.front().data, kBitmapBytes);
    return;
  }
  allocate((chunks_ * kChunkOverhead) + payload);
  size_t end = 0;
  for (size_t chunk = 0; chunk < chunks_; ++chunk) {
    const Container& each = containers[chunk];
    words_[chunk] = each.start + each.size - 1;
    std::memcpy(ends() + chunks_ + end, each.data, each.bytes());
    end += each.bytes() / sizeof(uint16_t);
    ends()[chunk] = static_cast<uint16_t>(end);
  }
}

IdLeaf::IdLeaf(const IdLeaf& other)
    : Shareable(other),
      size_(other.size_),
      counts_(other.counts_),
      first_(other.first_),
      last_(other.last_),
      chunks_(other.chunks_),
      form_(other.form_) {
  allocate(other.used_);
  std::memcpy(words_.data(), other.words_.data(), used_);
  if (is_counted()) retain_in(*counts_);
}

IdLeaf::~IdLeaf() {
  if (!is_counted()) return;
  for (const uint64_t id : is_list() ? ids() : Ids()) counts_->release(id);
  for (size_t chunk = 0; chunk < chunks_; ++chunk) counts_->release(container(chunk));
}

void IdLeaf::retain_in(RefCounts& counts) const {
  for (const uint64_t id : is_list() ? ids() : Ids()) counts.retain(id);
  for (size_t chunk = 0; chunk < chunks_; ++chunk) counts.retain(container(chunk));
}

void IdLeaf::allocate(size_t bytes) {
  words_.resize((bytes + 7) / 8);
  used_ = static_cast<uint32_t>(bytes);
}

void IdLeaf::update_bounds() {
  first_ = is_list() ? words_[0] : chunk_start(words_[0]);
  last_ = is_list() ? words_[size_ - 1] : chunk_last(words_[chunks_ - 1U]);
}

// For an id within the list's bounds.
size_t IdLeaf::guess_rank(uint64_t id) const {
  const double fraction =
      static_cast<double>(id - first_) / (static_cast<double>(last_ - first_) + 1);
  return static_cast<size_t>(fraction * size_);
}

IdLeaf::Spot IdLeaf::locate(uint64_t id) const {
  if (id < first_) return {};
  if (id > last_) return {.chunk = chunks_, .rank = size_};
  if (is_list()) {
    const size_t rank = rank_near(ids(), id, guess_rank(id));
    return {.rank = rank, .found = words_[rank] == id};
  }
  const uint16_t low = low_of(id);
  if (form_ == Form::kBitmap) return {.has_chunk = true, .found = has_bit(words_.data(), low)};

  const size_t chunk = chunks_below(id);
  const Container home = container(chunk);
  if (home.start != chunk_start(id)) return {.chunk = chunk};
  if (home.is_runs()) {
    const size_t rank = runs_below(home.runs(), low);
    return {chunk, rank, true, rank < home.run_count && home.runs()[rank].first <= low};
  }
  const size_t rank = rank_near(home.array(), low, guess_in_chunk(home.size, low));
  return {chunk, rank, true, rank < home.size && home.array()[rank] == low};
}

void IdLeaf::prefetch(uint64_t id) const {
  if (id < first_ || id > last_) return;
  if (is_list()) {
    prefetch_near(ids(), guess_rank(id));
  } else if (form_ == Form::kBitmap) {
    venn::prefetch(&words_[low_of(id) / 64]);
  } else if (used_ <= 8 * kCacheLine) {
    venn::prefetch(words_.data(), used_);
  } else {
    // Reading the keys would be a wait of its own, so this guesses that the chunks are alike.
    venn::prefetch(words_.data(), chunks_ * kChunkOverhead);
    const Lows units(payloads(), (used_ - (chunks_ * kChunkOverhead)) / sizeof(uint16_t));
    prefetch_near(units, guess_rank(id) * units.size() / size_);
  }
}

uint64_t IdLeaf::pick(size_t rank, Random& random) const {
  if (is_list()) return words_[rank];
  if (form_ == Form::kPacked) {
    size_t chunk = 0;
    for (; rank > low_of(words_[chunk]); ++chunk) rank -= size_t{low_of(words_[chunk])} + 1;
    return start_of(chunk) + container(chunk).at(rank);
  }
  if (size_ < kChunkSize / 32) return first_ + container(0).at(rank);
  // Trying bits until one is set is as fair as counting up to one, and reads far less.
  for (;;) {
    uint64_t tries = random();
    for (int i = 0; i < 4; ++i, tries >>= 16) {
      if (has_bit(words_.data(), low_of(tries))) return first_ + low_of(tries);
    }
  }
}

}  // namespace venn
