#include "venn/core/algebra/id_pool.h"

#include <algorithm>

#include "venn/core/algebra/container_pairs.h"
#include "venn/core/algebra/id_kernels.h"
#include "venn/core/algebra/id_sort.h"

namespace venn {
namespace {

// Work is counted in scattered ids.
constexpr size_t kMaxWindowWork = 4096;
constexpr size_t kAimedWindowWork = kMaxWindowWork / 2;
constexpr size_t kBitmapWork = 256;

constexpr size_t kGroupOfHeads = 64;
constexpr uint64_t kChunkCount = (UINT64_MAX / kChunkSize) + 1;

}  // namespace

IdPool::IdPool(std::span<const SetView> sets, IdTable& result) : unopened_(sets), result_(result) {
  readers_.reserve(sets.size() + 1);
  heads_.reserve(sets.size() + 1);
}

bool IdPool::step() {
  if (unopened_.empty()) return sweep_window();
  open_some();
  return true;
}

void IdPool::open_some() {
  for (size_t work = 0; work < kAimedWindowWork && !unopened_.empty(); work += 8) {
    const SetView set = unopened_.front();
    unopened_ = unopened_.subspan(1);
    if (!set.has(Encoding::kListpack)) {
      add_reader(read_ids(set, 0));
      total_ += set.size();
      continue;
    }
    Listpack(*set.value()).for_each([&](std::string_view member) {
      const auto number = parse_integer(member);
      if (number) from_listpacks_.insert(to_id(*number));
      work += number ? 4U : 1U;
    });
  }
  if (!unopened_.empty()) return;
  add_reader({from_listpacks_, 0});
  if (total_ + from_listpacks_.size() <= kMaxWindowWork / 2) span_ = kChunkCount;
}

void IdPool::add_reader(const IdReader& reader) {
  if (readers_.size() % kGroupOfHeads == 0) group_heads_.push_back(kChunkCount);
  readers_.push_back(reader);
  heads_.emplace_back();
  note_head(readers_.size() - 1);
}

void IdPool::note_head(size_t index) {
  const IdReader& reader = readers_[index];
  heads_[index] = reader.done() ? kChunkCount : reader.peek() / kChunkSize;
  uint64_t& group_head = group_heads_[index / kGroupOfHeads];
  group_head = std::min(group_head, heads_[index]);
}

bool IdPool::sweep_window() {
  const uint64_t first_chunk = std::ranges::min(group_heads_);
  if (first_chunk == kChunkCount) return false;
  const uint64_t last_chunk = std::min(first_chunk + span_, kChunkCount) - 1;
  if (gather(chunk_last(last_chunk * kChunkSize))) {
    store_window(first_chunk);
  } else if (span_ == 1) {
    spill();
  } else {
    retreat(first_chunk);
  }
  moved_.clear();
  ids_.clear();
  containers_.clear();
  work_ = 0;
  return true;
}

// False if it left a reader with ids through `last`, for lack of room.
bool IdPool::gather(uint64_t last) {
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

void IdPool::gather_from(IdReader& reader, uint64_t last) {
  constexpr size_t kFew = 8;
  const auto room_for = [&](size_t count) {
    ids_.resize(ids_.size() + count);
    work_ += count;
    return &ids_[ids_.size() - count];
  };
  while (!reader.done() && reader.peek() <= last && work_ < kMaxWindowWork) {
    if (!reader.in_list()) {
      const Container container = reader.container();
      reader.skip(1);
      if (container.size <= 2 * kFew && span_ > 1) {
        container.write_ids(room_for(container.size));
      } else {
        prefetch(container.data);
        containers_.push_back(container);
        work_ += kFew + (container.bytes() * kBitmapWork / kBitmapBytes);
      }
    } else if (reader.remaining() > kFew && reader.peek(kFew) <= last) {
      const size_t count = std::min(reader.count_through(last), kMaxWindowWork);
      reader.copy_ids(count, room_for(count));
    } else {
      ids_.push_back(reader.peek());
      ++work_;
      reader.skip(1);
    }
  }
  reader.prefetch_ahead();
}

void IdPool::retreat(uint64_t first_chunk) {
  for (const auto& [index, from] : moved_) {
    readers_[index] = from;
    note_head(index);
  }
  const bool is_mostly_ids = ids_.size() > work_ / 2;
  const uint64_t sample =
      is_mostly_ids ? ids_[ids_.size() / 2] : containers_[containers_.size() / 2].start;
  span_ = std::min(span_ / 2, (sample / kChunkSize) - first_chunk + 1);
}

void IdPool::spill() {
  if (bitmap_ == nullptr) {
    bitmap_ = scratch_.take<uint64_t>(kBitmapWords);
    std::fill_n(bitmap_, kBitmapWords, 0);
  }
  for (const uint64_t id : ids_) bitmap_[low_of(id) / 64] |= uint64_t{1} << (id % 64);
  for (const Container& container : containers_) container.add_to(bitmap_);
}

void IdPool::store_window(uint64_t first_chunk) {
  if (bitmap_ != nullptr || (span_ == 1 && ids_.size() >= kBitmapWork / 2)) {
    spill();
    const size_t size = vector_kernels().count_bits(bitmap_, kBitmapWords);
    const Container whole = Container::of_bitmap(first_chunk * kChunkSize, bitmap_, size);
    result_.append(IdBlock(Containers(&whole, 1)));
    bitmap_ = nullptr;
    work_ += kBitmapWork;
  } else if (containers_.empty()) {
    result_.append(IdBlock(sort_distinct(ids_, scratch_)));
  } else {
    const Containers listed = to_containers(sort_distinct(ids_, scratch_), scratch_);
    containers_.insert(containers_.end(), listed.begin(), listed.end());
    if (span_ > 1) std::ranges::sort(containers_, {}, &Container::start);
    auto out = containers_.begin();
    for (auto next = out; next != containers_.end();) {
      const auto is_beyond = [&](const Container& each) { return each.start != next->start; };
      const auto end = std::find_if(next, containers_.end(), is_beyond);
      *out++ = unite({std::exchange(next, end), end});
    }
    result_.append(IdBlock(Containers(containers_.begin(), out)));
  }
  scratch_.clear();
  adjust_span();
}

Container IdPool::unite(Containers of_one_chunk) {
  size_t bytes = 0;
  for (const Container& each : of_one_chunk) {
    if (each.is_full()) return each;
    bytes += each.bytes();
  }
  Container all = of_one_chunk.front();
  // Merging one after another reads the first of them again and again.
  if (bytes * (of_one_chunk.size() - 1) <= kBitmapBytes / 4) {
    for (const Container& each : of_one_chunk.subspan(1))
      all = combine_containers(Operator::kUnion, all, each, scratch_);
    return all;
  }
  auto* const bitmap = scratch_.take<uint64_t>(kBitmapWords);
  std::fill_n(bitmap, kBitmapWords, 0);
  for (const Container& each : of_one_chunk) each.add_to(bitmap);
  return Container::of_bitmap(all.start, bitmap, vector_kernels().count_bits(bitmap, kBitmapWords));
}

void IdPool::adjust_span() {
  if (work_ >= span_ * kBitmapWork) {
    span_ = 1;
  } else if (work_ < kAimedWindowWork / 8) {
    span_ = std::min(span_ * 8, kChunkCount);
  } else {
    span_ = std::clamp<uint64_t>(span_ * kAimedWindowWork / work_, 1, kChunkCount);
  }
}

}  // namespace venn
