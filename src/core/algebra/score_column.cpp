#include "venn/core/algebra/score_column.h"

#include <limits>

namespace venn {
namespace {

constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();

// `wanted` lie between the first and last of `lows`. No loop branches on the data.
template <typename Low>
void find_in_leaf(std::span<const Low> lows, const double* cells, Ids wanted, double* out) {
  constexpr size_t kMergedStepsForASearch = 3;
  const auto low_part = [](uint64_t id) { return static_cast<Low>(id); };
  const auto score_at = [&](size_t index, Low low) {
    return *(lows[index] == low ? &cells[index] : &kNoScore);
  };
  size_t index = count_below(lows, low_part(wanted.front()));
  const size_t spanned = count_below(lows, low_part(wanted.back())) + 1 - index;
  if (std::ranges::equal(wanted, lows.subspan(index, spanned), {}, low_part)) {
    std::copy_n(&cells[index], spanned, out);
  } else if (wanted.size() * kMergedStepsForASearch < spanned) {
    for (const uint64_t id : wanted)
      *out++ = score_at(count_below(lows, low_part(id)), low_part(id));
  } else {
    for (size_t i = 0; i < wanted.size();) {
      const Low low = low_part(wanted[i]);
      const Low held = lows[index];
      out[i] = score_at(index, low);
      i += static_cast<size_t>(low <= held);
      index += static_cast<size_t>(held <= low);
    }
  }
}

void find_in_leaf(const ColumnCursor::Scores::Leaf& leaf, Ids ids, double* out) {
  std::fill_n(out, ids.size(), kNoScore);
  const size_t below = count_below(ids, leaf.ids().first());
  const Ids within = ids.first(count_through(ids, leaf.ids().last())).subspan(below);
  if (within.empty()) return;
  leaf.ids().with_lows(
      [&](auto lows) { find_in_leaf(lows, leaf.cells().data(), within, out + below); });
}

// For ids that share no leaves. Each of a lookup's cache misses is requested for a group at a time.
void find_apart(const ColumnCursor::Scores::Half& half, Ids ids, double* out) {
  std::array<const ColumnCursor::Scores::Leaf*, 16> leaves;
  while (!ids.empty()) {
    const size_t count = std::min(ids.size(), leaves.size());
    for (size_t i = 0; i < count; ++i)
      prefetch(leaves[i] = &half.leaf_for(ColumnCursor::Scores::up_to(ids[i])), sizeof(*leaves[i]));
    for (size_t i = 0; i < count; ++i) leaves[i]->prefetch(ids[i]);
    for (size_t i = 0; i < count; ++i) {
      const double* const score = leaves[i]->find(ids[i]);
      *out++ = score != nullptr ? *score : kNoScore;
    }
    ids = ids.subspan(count);
  }
}

}  // namespace

// The keys that a search compares include those on both sides of where it ends.
[[gnu::flatten]] ColumnCursor::Place ColumnCursor::locate(uint64_t id) const {
  uint64_t least = 0;
  uint64_t greatest = UINT64_MAX;
  const auto leaves = half_.leaves_from([&](uint64_t first) {
    const uint64_t if_passes = -static_cast<uint64_t>(first <= id);
    least = std::max(least, first & if_passes);
    greatest = std::min(greatest, (first - 1) | if_passes);
    return first <= id;
  });
  return {leaves, least, greatest};
}

ColumnCursor::Place ColumnCursor::after(const Place& place) const {
  if (place.leaves.size() > 2)
    return {place.leaves.rest(), place.last + 1, place.leaves.first_key(2) - 1};
  return place.last != UINT64_MAX ? locate(place.last + 1) : Place();
}

void ColumnCursor::advance() {
  if (!ahead_[0].exists()) {
    ahead_[0] = after(current_);
    ahead_[1] = after(ahead_[0]);
  }
  current_ = std::exchange(ahead_[0], ahead_[1]);
  taken_ = 0;
  ahead_[1] = after(ahead_[0]);
  if (ahead_[1].exists()) prefetch(&ahead_[1].leaves.leaf(), sizeof(Scores::Leaf));
  if (!ahead_[0].exists()) return;
  const std::span<const double> cells = ahead_[0].leaves.leaf().cells();
  prefetch(cells.data(), cells.size_bytes());
}

void ColumnCursor::seek(uint64_t id) {
  if (current_.has(id)) return;
  const Place found = ahead_[0].has(id) ? ahead_[0] : locate(id);
  if (id > current_.last && found.first == current_.last + 1) {
    advance();
    if (ahead_[0].exists())
      ahead_[0].leaves.leaf().ids().with_lows(
          [](auto lows) { prefetch(lows.data(), lows.size_bytes()); });
    return;
  }
  current_ = found;
  ahead_ = {};
  taken_ = 0;
}

std::span<const double> ColumnCursor::take(size_t most) {
  if (taken_ == leaf().size()) advance();
  const size_t count = std::min(most, leaf().size() - taken_);
  return leaf().cells().subspan(std::exchange(taken_, taken_ + count), count);
}

std::span<const double> ScoreLookup::find(IdKind kind, Ids ids) {
  const std::span found = std::span(scores_).first(ids.size());
  if (set_.table() == nullptr) {
    find_by_text(kind, ids);
  } else if (const auto& half = set_.table()->scores.half(kind); half.size() != 0) {
    find_in(half, kind, ids);
  } else {
    std::ranges::fill(found, kNoScore);
  }
  return found;
}

void ScoreLookup::find_in(const ColumnCursor::Scores::Half& half, IdKind kind, Ids ids) {
  constexpr size_t kFewestWorthALeaf = 6;
  std::optional<ColumnCursor>& slot = cursors_[static_cast<size_t>(kind)];
  ColumnCursor& cursor = slot ? *slot : slot.emplace(half);
  double* out = scores_.data();
  // The first leaf says little, since the list may begin at its end.
  for (bool is_first = true; !ids.empty(); is_first = false) {
    cursor.seek(ids.front());
    const size_t count = count_through(ids, cursor.last());
    if (count < kFewestWorthALeaf && !is_first) break;
    find_in_leaf(cursor.leaf(), ids.first(count), std::exchange(out, out + count));
    ids = ids.subspan(count);
  }
  find_apart(half, ids, out);
}

void ScoreLookup::find_by_text(IdKind kind, Ids ids) {
  double* out = scores_.data();
  const auto find_one = [&](std::string_view member) {
    *out++ = set_.score_of(member).value_or(kNoScore);
  };
  if (kind == IdKind::kString) {
    dictionary_.for_each_text(ids, find_one);
    return;
  }
  for (const uint64_t id : ids) find_one(Decimal(from_id(id)).text());
}

}  // namespace venn
