#include "venn/core/set/sorted/sorted_set.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace venn {
namespace {

bool pair_precedes(const PairList::Pair& pair, double score, std::string_view member) {
  const double own = ScoreCell::read(pair.cell);
  return own != score ? own < score : pair.member < member;
}

}  // namespace

bool SortedSetView::is_in_order() const {
  std::optional<PairList::Pair> previous;
  return !pairs().find_if([&](const PairList::Pair& pair) {
    const auto before = std::exchange(previous, pair);
    return before && !pair_precedes(*before, ScoreCell::read(pair.cell), pair.member);
  });
}

std::optional<double> SortedSetView::score_of(std::string_view member) const {
  if (const ScoredTable* large = table()) {
    const std::optional<MemberId> id = large->identify(large->probe(member));
    const double* score = id ? large->scores.find(*id) : nullptr;
    return score != nullptr ? std::optional(*score) : std::nullopt;
  }
  const auto pair = pairs().find(member);
  return pair ? std::optional(ScoreCell::read(pair->cell)) : std::nullopt;
}

template <typename Passes>
size_t SortedSetView::count_small(const Passes& passes) const {
  size_t count = 0;
  pairs().find_if([&](const PairList::Pair& pair) {
    if (!passes(pair)) return true;
    ++count;
    return false;
  });
  return count;
}

size_t SortedSetView::count_below(double score, bool or_equal) const {
  const auto passes = [=](double each) { return or_equal ? each <= score : each < score; };
  if (const ScoredTable* large = table())
    return large->order.count([&](const ScoredId& entry) { return passes(entry.score); });
  return count_small(
      [&](const PairList::Pair& pair) { return passes(ScoreCell::read(pair.cell)); });
}

size_t SortedSetView::count_below(std::string_view member, bool or_equal) const {
  const int limit = or_equal ? 1 : 0;
  if (const ScoredTable* large = table()) {
    return large->order.count([&](const ScoredId& entry) {
      return large->order.compare_text(entry.member, member) < limit;
    });
  }
  return count_small(
      [&](const PairList::Pair& pair) { return pair.member.compare(member) < limit; });
}

size_t SortedSetView::count_before(double score, std::string_view member) const {
  if (const ScoredTable* large = table()) return large->order.count_before(score, member);
  return count_small(
      [&](const PairList::Pair& pair) { return pair_precedes(pair, score, member); });
}

void SortedSet::prepare_for(size_t count) {
  context_.dictionary.require_room(count + (value_->has_pieces() ? 0 : view().size()));
  if (!value_->has_pieces() && !context_.limits.fits_sorted_listpack(count, 0, 0)) become_large();
}

SortedSet::Found SortedSet::find(std::string_view member) const {
  if (const ScoredTable* large = view().table()) {
    const std::optional<MemberId> id = large->identify(large->probe(member));
    const double* score = id ? large->scores.find(*id) : nullptr;
    return {score != nullptr ? std::optional(*score) : std::nullopt, id};
  }
  const auto pair = PairList(*value_).find(member);
  return pair ? Found{ScoreCell::read(pair->cell), {}, pair->offset} : Found{};
}

void SortedSet::store_score(std::string_view member, const Found& found, double score) {
  if (found.score == score && std::signbit(*found.score) == std::signbit(score)) return;
  if (!value_->has_pieces()) {
    if (found.score || fits_one_more(member)) {
      store_small(member, found, score);
      return;
    }
    become_large();
  }
  ScoredTable& large = table();
  if (found.score) large.order.erase(*found.score, member);
  const MemberId id =
      found.score && found.id ? *found.id : large.add(large.probe(member), found.id);
  large.scores.assign(id, score);
  large.order.insert({score, id}, member);
}

void SortedSet::store_small(std::string_view member, const Found& found, double score) {
  const PairList list(*value_);
  const auto next = list.find_if([&](const PairList::Pair& pair) {
    return pair.offset != found.offset && !pair_precedes(pair, score, member);
  });
  size_t offset = next ? next->offset : list.end();
  if (found.score) {
    const PairList::Pair old = list.at(found.offset);
    if (offset == old.end) {
      PairList::replace_cell(value_, old, ScoreCell(score).bytes());
      return;
    }
    if (offset > old.offset) offset -= old.end - old.offset;
    PairList::erase(value_, old.offset, old.end);
  }
  PairList::insert(value_, offset, member, ScoreCell(score).bytes());
}

bool SortedSet::assign(std::string_view member, double score) {
  const Found found = find(member);
  store_score(member, found, score);
  return !found.score;
}

bool SortedSet::remove(std::string_view member) {
  const Found found = find(member);
  if (!found.score) return false;
  if (found.id) {
    table().order.erase(*found.score, member);
    table().scores.erase(*found.id);
    table().erase(*found.id);
  } else {
    PairList::erase(value_, found.offset, PairList(*value_).skip(1, found.offset));
  }
  return true;
}

void SortedSet::remove(Ranks ranks) {
  if (ranks.count == 0) return;
  if (!value_->has_pieces()) {
    const PairList list(*value_);
    const size_t offset = list.skip(ranks.first);
    PairList::erase(value_, offset, list.skip(ranks.count, offset), ranks.count);
    return;
  }
  ScoredTable& large = table();
  size_t left = ranks.count;
  large.order.visit_from(ranks.first, false, [&](const ScoredId& entry) {
    large.scores.erase(entry.member);
    large.erase(entry.member);
    return --left > 0;
  });
  large.order.erase_ranks(ranks.first, ranks.count);
}

bool SortedSet::fits_one_more(std::string_view member) const {
  return context_.limits.fits_sorted_listpack(view().size() + 1, member.size(),
                                              value_->payload().size());
}

void SortedSet::make_room_for(double score) {
  if (score == 0 && std::signbit(score) && !value_->has_pieces()) become_large();
}

void SortedSet::append(std::string_view member, double score) {
  make_room_for(score);
  if (!value_->has_pieces() && fits_one_more(member)) {
    PairList::insert(value_, PairList(*value_).end(), member, ScoreCell(score).bytes());
  } else {
    assign(member, score);
  }
}

void SortedSet::compact() {
  const size_t size = view().size();
  if (!value_->has_pieces() || !context_.limits.fits_sorted_listpack(size, 0, 0)) return;
  Value::Ptr small = make_empty(value_->label());
  bool fits = true;
  view().visit({0, size}, false, [&](std::string_view member, double score) {
    fits &= context_.limits.fits_sorted_listpack(size, member.size(), small->payload().size());
    if (fits) PairList::insert(small, PairList(*small).end(), member, ScoreCell(score).bytes());
  });
  if (fits) Value::replace(value_, std::move(small));
}

void SortedSet::become_large() {
  Value::Ptr large =
      Value::make(value_->label(), std::make_unique<ScoredTable>(context_.dictionary));
  view().scan(0, SIZE_MAX, [&](std::string_view member, double score) {
    SortedSet(large, context_).assign(member, score);
  });
  Value::replace(value_, std::move(large));
}

}  // namespace venn
