#include "venn/core/algebra/ranking.h"

#include <array>

#include "venn/core/algebra/id_kernels.h"

namespace venn {
namespace {

// The sorter orders by score, then by a text, and then by the member. A score is minus a count.
double score_of(size_t count) { return -static_cast<double>(count); }
size_t count_of(const Sorter::Item& item) { return static_cast<size_t>(-item.score); }

// An id's text is a zero and then its bytes, the highest first. Every string's comes after those.
constexpr std::string_view kTextOfStrings = "\1";

std::array<char, 9> text_of_id(uint64_t id) {
  std::array<char, 9> text{};
  for (size_t at = text.size() - 1; at > 0; --at, id >>= 8) text[at] = static_cast<char>(id);
  return text;
}

std::vector<SetView> with_one_more(std::vector<SetView> sets, SetView more) {
  sets.push_back(more);
  return sets;
}

}  // namespace

Ranking::Ranking(SetView candidates, std::vector<SetView> sets, size_t limit,
                 Dictionary& dictionary)
    : tally_(with_one_more(std::move(sets), candidates), {}, dictionary),
      dictionary_(dictionary),
      sorter_({.count = limit}),
      is_counting_(!candidates.empty()) {}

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
  const auto to_beat = sorter_.item_to_beat();
  if (!to_beat) return 0;
  const bool may_win_tie = kind == IdKind::kString && to_beat->text == kTextOfStrings;
  return static_cast<uint32_t>(count_of(*to_beat) + (may_win_tie ? 0 : 1));
}

// That bar soon rises, and the counters then pass over nearly all of the ids.
void Ranking::enter(IdTally& batch, IdKind kind) {
  constexpr size_t kEnteredInAStep = 256;
  const uint64_t from = std::exchange(resume_, std::nullopt).value_or(0);
  const IdBlock passing = batch.select({least_count(kind) + 1});
  if (passing.empty()) return;
  const IdBlock entrants =
      IdKernels(kind).filter(Operator::kIntersection, passing, candidates(), scratch_);
  const auto score = [&](uint64_t id) { return score_of(batch.count_of(id) - 1); };
  resume_ = read_in_batches(entrants, from, kEnteredInAStep, [&](Ids ids) {
    if (kind == IdKind::kString) {
      dictionary_.for_each_text(ids, [&, id = ids.begin()](std::string_view member) mutable {
        sorter_.add({score(*id++), kTextOfStrings, member});
      });
      return;
    }
    for (const uint64_t id : ids) {
      const auto text = text_of_id(id);
      sorter_.add(
          {score(id), std::string_view(text.data(), text.size()), Decimal(from_id(id)).text()});
    }
  });
}

Ranking::Place Ranking::next() {
  const Sorter::Item item = sorter_.next_item();
  return {item.member, count_of(item)};
}

}  // namespace venn
