#include "venn/core/algebra/id_sweep.h"

#include <algorithm>

#include "venn/core/algebra/id_kernels.h"

namespace venn {
namespace {

constexpr size_t kMaxWindowWork = 4096;
constexpr size_t kAimedWindowWork = kMaxWindowWork / 2;

constexpr size_t kGroupOfHeads = 64;
constexpr uint64_t kChunkCount = (UINT64_MAX / kChunkSize) + 1;

// How many ids of a list, up to a window's worth, are not above `last`. A search would reach into
// lines that have not been asked into cache.
size_t count_onward(const IdReader& reader, uint64_t last) {
  constexpr size_t kStride = 8;
  const size_t most = std::min(reader.remaining(), kMaxWindowWork);
  size_t count = 0;
  while (count + kStride < most && reader.peek(count + kStride) <= last) count += kStride;
  return count + count_passing(std::min(kStride, most - count),
                               [&](size_t i) { return reader.peek(count + i) <= last; });
}

}  // namespace

IdSweep::IdSweep(std::span<const SetView> sets, IdKind kind) : unopened_(sets), kind_(kind) {
  readers_.reserve(sets.size());
}

IdSweep::IdSweep(std::vector<IdReader> readers, size_t total)
    : total_(total), readers_(std::move(readers)) {
  begin();
}

IdSweep::Found IdSweep::step() {
  if (unopened_.empty()) return sweep_window();
  open_some();
  return Found::kNothing;
}

void IdSweep::open_some() {
  for (size_t work = 0; work < kAimedWindowWork && !unopened_.empty(); work += 8) {
    const SetView set = unopened_.front();
    unopened_ = unopened_.subspan(1);
    readers_.push_back(read_ids(set, kind_, 0));
    total_ += set.size();
  }
  if (unopened_.empty()) begin();
}

void IdSweep::begin() {
  heads_.resize(readers_.size());
  group_heads_.assign((readers_.size() + kGroupOfHeads - 1) / kGroupOfHeads, kChunkCount);
  for (size_t index = 0; index < readers_.size(); ++index) note_head(index);
  if (total_ <= kMaxWindowWork / 2) span_ = kChunkCount;
}

void IdSweep::note_head(size_t index) {
  const IdReader& reader = readers_[index];
  heads_[index] = reader.done() ? kChunkCount : reader.peek() / kChunkSize;
  uint64_t& group_head = group_heads_[index / kGroupOfHeads];
  group_head = std::min(group_head, heads_[index]);
}

IdSweep::Found IdSweep::sweep_window() {
  moved_.clear();
  ids_.clear();
  containers_.clear();
  work_ = 0;
  first_chunk_ = std::ranges::min(group_heads_);
  if (first_chunk_ == kChunkCount) return Found::kEnd;
  const uint64_t last_chunk = std::min(first_chunk_ + span_, kChunkCount) - 1;
  const bool is_narrowest = span_ == 1;
  if (!gather(chunk_last(last_chunk * kChunkSize))) {
    is_in_parts_ = is_narrowest;
    if (is_narrowest) return Found::kPartOfChunk;
    retreat();
    return Found::kNothing;
  }
  if (std::exchange(is_in_parts_, false)) return Found::kChunk;
  adjust_span();
  return is_narrowest ? Found::kChunk : Found::kChunks;
}

// False if it left a reader with ids through `last`, for lack of room.
bool IdSweep::gather(uint64_t last) {
  const uint64_t last_chunk = last / kChunkSize;
  for (size_t group = 0; group < group_heads_.size(); ++group) {
    if (group_heads_[group] > last_chunk) continue;
    const size_t begin = group * kGroupOfHeads;
    const auto heads =
        std::span(heads_).subspan(begin, std::min(kGroupOfHeads, heads_.size() - begin));
    uint64_t due = 0;
    uint64_t least = kChunkCount;
    for (size_t i = 0; i < heads.size(); ++i) {
      const uint64_t is_due = heads[i] <= last_chunk ? 1 : 0;
      due |= is_due << i;
      least = std::min(least, heads[i] | -is_due);
    }
    for (; due != 0; due &= due - 1) {
      const size_t index = begin + static_cast<size_t>(std::countr_zero(due));
      if (span_ > 1) moved_.push_back({index, readers_[index]});
      gather_from(readers_[index], last);
      note_head(index);
      if (heads_[index] <= last_chunk) return false;
      least = std::min(least, heads_[index]);
    }
    group_heads_[group] = least;
  }
  return true;
}

void IdSweep::gather_from(IdReader& reader, uint64_t last) {
  constexpr size_t kFew = 8;
  const size_t before = ids_.size();
  const auto room_for = [&](size_t count) {
    ids_.resize(ids_.size() + count);
    work_ += count;
    return &ids_[ids_.size() - count];
  };
  while (!reader.done() && reader.peek() <= last && work_ < kMaxWindowWork) {
    if (!reader.in_list()) {
      // Written in place, since a copy would wait for each field's store.
      Container& container = containers_.emplace_back();
      container = reader.container();
      reader.skip(1);
      if (container.size <= 2 * kFew && span_ > 1) {
        container.write_ids(room_for(container.size));
        containers_.pop_back();
      } else {
        prefetch(container.data);
        work_ += kFew + (container.bytes() * kBitmapWork / kBitmapBytes);
      }
    } else if (reader.remaining() > kFew && reader.peek(kFew) <= last) {
      const size_t count = count_onward(reader, last);
      reader.copy_ids(count, room_for(count));
    } else {
      ids_.push_back(reader.peek());
      ++work_;
      reader.skip(1);
    }
  }
  reader.prefetch_ahead(ids_.size() - before);
}

void IdSweep::retreat() {
  for (const auto& [index, from] : moved_) {
    readers_[index] = from;
    note_head(index);
  }
  const bool is_mostly_ids = ids_.size() > work_ / 2;
  const uint64_t sample =
      is_mostly_ids ? ids_[ids_.size() / 2] : containers_[containers_.size() / 2].start;
  span_ = std::min(span_ / 2, (sample / kChunkSize) - first_chunk_ + 1);
}

void IdSweep::adjust_span() {
  if (work_ >= span_ * kBitmapWork) {
    span_ = 1;
  } else if (work_ < kAimedWindowWork / 8) {
    span_ = std::min(span_ * 8, kChunkCount);
  } else {
    span_ = std::clamp<uint64_t>(span_ * kAimedWindowWork / work_, 1, kChunkCount);
  }
}

}  // namespace venn
