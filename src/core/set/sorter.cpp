#include "venn/core/set/sorter.h"

#include <algorithm>
#include <compare>

#include "venn/core/bytes.h"

namespace venn {
namespace {

constexpr uint32_t kNoText = UINT32_MAX;
constexpr size_t kSortedRun = 512;
constexpr size_t kSkippedInAStep = 256;
constexpr size_t kLargestTextBlock = size_t{256} << 10;

}  // namespace

Sorter::Item Sorter::Kept::item() const {
  Item whole{score, {}, {bytes, member_size}};
  if (text_size != kNoText) whole.text.emplace(bytes + member_size, text_size);
  return whole;
}

Sorter::Sorter(const Options& options)
    : options_(options),
      most_kept_(options.count == 0
                     ? 0
                     : options.offset + std::min(options.count, SIZE_MAX - options.offset)) {}

bool Sorter::precedes(const Item& left, const Item& right) const {
  if (left.score != right.score) return (left.score < right.score) != options_.descends;
  std::strong_ordering order = left.text <=> right.text;
  if (std::is_eq(order)) order = left.member <=> right.member;
  return options_.descends ? std::is_gt(order) : std::is_lt(order);
}

bool Sorter::precedes(const Kept& left, const Kept& right) const {
  return precedes(left.item(), right.item());
}

auto Sorter::run_order() const {
  return [this](const Run& left, const Run& right) { return precedes(*right.next, *left.next); };
}

void Sorter::add(const Item& item) {
  if (kept_.size() < most_kept_) {
    Kept kept{};
    copy_into(kept, item);
    kept_.push_back(kept);
    if (most_kept_ != SIZE_MAX) raise(kept_.size() - 1);
  } else if (most_kept_ != 0 && precedes(item, kept_[0].item())) {
    copy_into(kept_[0], item);
    lower_top();
  }
}

std::optional<Sorter::Item> Sorter::item_to_beat() {
  if (kept_.size() == 0 || kept_.size() < most_kept_) return {};
  return kept_[0].item();
}

// A member takes over the room of the one that it displaces. Room that is too small is at least
// doubled, which bounds what is left behind.
void Sorter::copy_into(Kept& kept, const Item& item) {
  const std::string_view text = item.text.value_or("");
  if (const size_t needed = item.member.size() + text.size(); needed > kept.room) {
    kept.room = std::max(needed, 2 * kept.room);
    kept.bytes = allocate(kept.room);
  }
  copy_bytes(copy_bytes(kept.bytes, item.member), text);
  kept.score = item.score;
  kept.member_size = static_cast<uint32_t>(item.member.size());
  kept.text_size = item.text ? static_cast<uint32_t>(text.size()) : kNoText;
}

char* Sorter::allocate(size_t bytes) {
  const size_t capacity = blocks_.empty() ? 0 : blocks_.back().capacity();
  if (bytes > capacity - block_used_) {
    blocks_.emplace_back(std::max(bytes, std::clamp<size_t>(2 * capacity, 256, kLargestTextBlock)));
    block_used_ = 0;
  }
  return blocks_.back().data() + std::exchange(block_used_, block_used_ + bytes);
}

void Sorter::raise(size_t index) {
  while (index > 0) {
    const size_t parent = (index - 1) / 2;
    if (!precedes(kept_[parent], kept_[index])) return;
    std::swap(kept_[parent], kept_[index]);
    index = parent;
  }
}

void Sorter::lower_top() {
  for (size_t index = 0, child = 1; child < kept_.size(); index = child, child = (2 * child) + 1) {
    if (child + 1 < kept_.size() && precedes(kept_[child], kept_[child + 1])) ++child;
    if (!precedes(kept_[index], kept_[child])) return;
    std::swap(kept_[index], kept_[child]);
  }
}

// Sorts one run, or passes over some of the offset. The runs are merged as members are taken.
bool Sorter::step() {
  static_assert(ChunkedArray<Kept>::kChunkSize % kSortedRun == 0);
  if (size() == 0) return false;
  if (sorted_ < kept_.size()) {
    const std::span<Kept> run = kept_.slice(sorted_, std::min(kSortedRun, kept_.size() - sorted_));
    std::ranges::sort(run, [this](const Kept& a, const Kept& b) { return precedes(a, b); });
    sorted_ += run.size();
    runs_.reserve((kept_.size() / kSortedRun) + 1);
    runs_.push_back({run.data(), run.data() + run.size()});
    std::ranges::push_heap(runs_, run_order());
    return true;
  }
  const size_t end = std::min(options_.offset, skipped_ + kSkippedInAStep);
  for (; skipped_ < end; ++skipped_) next();
  return skipped_ < options_.offset;
}

Sorter::Item Sorter::next_item() {
  std::ranges::pop_heap(runs_, run_order());
  Run& run = runs_.back();
  const Item item = (run.next++)->item();
  if (run.next == run.end) {
    runs_.pop_back();
  } else {
    std::ranges::push_heap(runs_, run_order());
  }
  return item;
}

}  // namespace venn
