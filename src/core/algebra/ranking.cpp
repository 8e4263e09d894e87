#include "venn/core/algebra/ranking.h"

#include <array>

#include "venn/core/algebra/id_kernels.h"

namespace venn {
namespace {

std::vector<SetView> with_one_more(std::vector<SetView> sets, SetView more) {
  sets.push_back(more);
  return sets;
}

}  // namespace

Ranking::Ranking(SetView candidates, std::vector<SetView> sets, size_t limit,
                 Dictionary& dictionary, std::optional<SortedSetView> sizes)
    : tally_(with_one_more(std::move(sets), candidates), {}, dictionary),
      dictionary_(dictionary),
      sorter_({.count = limit}),
      is_counting_(!candidates.empty()) {
  if (sizes) sizes_.emplace(*sizes, dictionary);
}

bool Ranking::step() {
  if (!is_counting_) return tally_.free_some() || sorter_.step();
  is_counting_ = count_some();
  return true;
}

bool Ranking::count_some() {
  if (!resume_ && !tally_.step()) return false;
  if (IdTally* batch = tally_.batch()) enter(*batch, tally_.kind());
  return true;
}

// What it takes to displace the last that is kept. Integers come in their own order and before all
// strings, so only a string can win a tie, and only against another.
uint32_t Ranking::least_count(IdKind kind) {
  const auto bar = sorter_.bar();
  if (!bar) return 0;
  // No similarity is more than the share of the sets that hold the member.
  if (sizes_) return static_cast<uint32_t>(-bar->score * set_count());
  const bool may_win_tie = kind == IdKind::kString && bar->kind == IdKind::kString;
  return static_cast<uint32_t>(-bar->score) + (may_win_tie ? 0 : 1);
}

// That bar soon rises, and the counters then pass over nearly all of the ids.
void Ranking::enter(IdTally& batch, IdKind kind) {
  constexpr size_t kEnteredInAStep = 256;
  const uint64_t from = std::exchange(resume_, std::nullopt).value_or(0);
  const IdBlock passing = batch.select({least_count(kind) + 1});
  if (passing.empty()) return;
  const IdBlock entrants =
      IdKernels(kind).filter(Operator::kIntersection, passing, candidates(), scratch_);
  resume_ = read_in_batches(entrants, from, kEnteredInAStep, [&](Ids ids) {
    std::array<double, kEnteredInAStep> scores;
    const std::span sizes = sizes_ ? sizes_->find(kind, ids) : std::span<const double>();
    for (size_t i = 0; i < ids.size(); ++i) {
      const auto count = static_cast<double>(batch.count_of(ids[i]) - 1);
      scores[i] = sizes_ ? -count / (set_count() + std::max(sizes[i], count) - count) : -count;
    }
    sorter_.add(kind, ids, std::span(scores).first(ids.size()), dictionary_);
  });
}

ScoreSorter::Entry Ranking::next() {
  const auto [score, member] = sorter_.next();
  return {-score, member};
}

}  // namespace venn
