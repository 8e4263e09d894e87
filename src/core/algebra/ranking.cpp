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

Ranking::Ranking(SetView candidates, std::vector<SetView> sets, size_t limit, const Hasher& hasher)
    : tally_(with_one_more(std::move(sets), candidates), {}, hasher),
      sorter_({.count = limit}),
      is_counting_(!candidates.empty()) {}

bool Ranking::step() {
  if (!is_counting_) return tally_.free_some() || sorter_.step();
  is_counting_ = count_some();
  return true;
}

bool Ranking::count_some() {
  if (!resume_ && !tally_.step()) return false;
  if (IdTally* ids = tally_.ids()) enter_ids(*ids);
  if (const StringTally* strings = tally_.strings()) enter_strings(*strings);
  return true;
}

// Ids come in ascending order, so each needs a higher count than the last that is kept. That bar
// soon rises, and the counters then pass over nearly all of them.
void Ranking::enter_ids(IdTally& ids) {
  constexpr size_t kEnteredInAStep = 256;
  const auto to_beat = sorter_.item_to_beat();
  const auto least = static_cast<uint32_t>(to_beat ? count_of(*to_beat) + 1 : 0);
  const uint64_t from = std::exchange(resume_, std::nullopt).value_or(0);
  const IdBlock passing = ids.select({least + 1});
  if (passing.empty()) return;
  const IdBlock entrants =
      IdKernels::filter(Operator::kIntersection, passing, candidates(), scratch_);
  entrants.visit_from(from, [&, left = kEnteredInAStep](uint64_t id) mutable {
    if (left-- == 0) {
      resume_ = id;
      return false;
    }
    const auto text = text_of_id(id);
    sorter_.add({score_of(ids.count_of(id) - 1), std::string_view(text.data(), text.size()),
                 Decimal(from_id(id)).text()});
    return true;
  });
}

void Ranking::enter_strings(const StringTally& strings) {
  if (!candidates().has(Encoding::kHashtable)) return;
  const StringTable& table = candidates().value()->table().strings();
  const auto to_beat = sorter_.item_to_beat();
  const size_t least = to_beat ? count_of(*to_beat) : 0;
  for (const auto& [member, count] : strings.batch()) {
    if (count > least && table.contains({member.hash, member.text()}))
      sorter_.add({score_of(count - 1), kTextOfStrings, member.text()});
  }
}

Ranking::Place Ranking::next() {
  const Sorter::Item item = sorter_.next_item();
  return {item.member, count_of(item)};
}

}  // namespace venn
