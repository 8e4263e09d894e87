#include "venn/core/algebra/score_column.h"

#include <limits>

namespace venn {
namespace {

constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();

// `wanted` lie between the first and last of `lows`. Neither loop branches on the data.
template <typename Low>
void find_in_leaf(std::span<const Low> lows, const double* cells, Ids wanted, double* out) {
  constexpr size_t kMergedStepsForASearch = 3;
  const auto score_at = [&](size_t index, Low low) {
    return *(lows[index] == low ? &cells[index] : &kNoScore);
  };
  if (wanted.size() * kMergedStepsForASearch < lows.size()) {
    for (const uint64_t id : wanted)
      *out++ = score_at(count_below(lows, static_cast<Low>(id)), static_cast<Low>(id));
    return;
  }
  for (size_t i = 0, index = 0; i < wanted.size();) {
    const auto low = static_cast<Low>(wanted[i]);
    const Low held = lows[index];
    out[i] = score_at(index, low);
    i += static_cast<size_t>(low <= held);
    index += static_cast<size_t>(held <= low);
  }
}

void find_in_leaf(const ColumnCursor::Scores::Leaf& leaf, Ids ids, double* out) {
  std::fill_n(out, ids.size(), kNoScore);
  const size_t below = count_below(ids, leaf.ids().first());
  const Ids within = ids.first(count_through(ids, leaf.ids().last())).subspan(below);
  leaf.ids().with_lows(
      [&](auto lows) { find_in_leaf(lows, leaf.cells().data(), within, out + below); });
}

}  // namespace

// The keys that a search compares include those on both sides of where it ends.
ColumnCursor::Place ColumnCursor::locate(uint64_t id) const {
  Place place;
  place.leaf = &half_.leaf_for([&](uint64_t first) {
    place.first = std::max(place.first, first <= id ? first : 0);
    place.last = std::min(place.last, first <= id ? UINT64_MAX : first - 1);
    return first <= id;
  });
  return place;
}

void ColumnCursor::advance() {
  current_ = ahead_.leaf != nullptr ? ahead_ : locate(current_.last + 1);
  taken_ = 0;
  ahead_ = current_.last != UINT64_MAX ? locate(current_.last + 1) : Place();
  if (ahead_.leaf != nullptr)
    prefetch(ahead_.leaf->cells().data(), ahead_.leaf->cells().size_bytes());
}

void ColumnCursor::seek(uint64_t id) {
  if (id >= current_.first && id <= current_.last) return;
  const Place found = locate(id);
  const bool is_next = id > current_.last && found.first == current_.last + 1;
  ahead_ = found;
  if (is_next) {
    advance();
    return;
  }
  current_ = std::exchange(ahead_, {});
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
    return found;
  }
  const ColumnCursor::Scores::Half& half = set_.table()->scores.half(kind);
  if (half.size() == 0) {
    std::ranges::fill(found, kNoScore);
    return found;
  }
  std::optional<ColumnCursor>& slot = cursors_[static_cast<size_t>(kind)];
  ColumnCursor& cursor = slot ? *slot : slot.emplace(half);
  for (double* out = found.data(); !ids.empty();) {
    cursor.seek(ids.front());
    const size_t count = count_through(ids, cursor.last());
    find_in_leaf(cursor.leaf(), ids.first(count), std::exchange(out, out + count));
    ids = ids.subspan(count);
  }
  return found;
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
