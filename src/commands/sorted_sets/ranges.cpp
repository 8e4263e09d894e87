#include "venn/commands/sorted_sets/ranges.h"

#include <algorithm>
#include <vector>

#include "venn/core/floats.h"
#include "venn/engine/slices/last_step.h"

namespace venn {
namespace {

void write_few_ranks(Reply& reply, SortedSetView set, Ranks ranks, bool descends, Scores scores) {
  set.visit(ranks, descends, [&](std::string_view member, double score) {
    if (scores == Scores::kPaired) reply.array(2);
    reply.bulk(member);
    if (scores != Scores::kLeftOut) reply.real(score);
  });
}

Job write_many_ranks(Call& call, SortedSetView set, Ranks ranks, bool descends, Scores scores) {
  while (ranks.count > 0) {
    write_few_ranks(call.reply, set, ranks.take(kRanksAtOnce, descends), descends, scores);
    co_await call.pause();
  }
}

}  // namespace

SortedRange::SortedRange(RangeKind kind, std::string_view least, std::string_view greatest,
                         bool descends)
    : kind_(kind), descends_(descends), least_(parse(least)), greatest_(parse(greatest)) {}

SortedRange::End SortedRange::parse(std::string_view text) const {
  if (kind_ == RangeKind::kRank) return {.rank = to_integer(text)};
  const bool is_open = text.starts_with('(');
  if (kind_ == RangeKind::kText) {
    if (!is_open && !text.starts_with('[') && text != "-" && text != "+")
      throw CommandError("ERR min or max not valid string range item");
    return {.text = text, .is_open = is_open};
  }
  const std::optional<double> score = parse_double_leniently(text.substr(is_open ? 1 : 0));
  if (!score) throw CommandError("ERR min or max is not a float");
  return {.score = *score, .is_open = is_open};
}

size_t SortedRange::count_below(SortedSetView set, const End& end, bool or_equal) const {
  if (kind_ == RangeKind::kScore) return set.count_below(end.score, or_equal);
  if (end.text == "-") return 0;
  return end.text == "+" ? set.size() : set.count_below(end.text.substr(1), or_equal);
}

Ranks SortedRange::in(SortedSetView set) const {
  if (kind_ != RangeKind::kRank) {
    const size_t first = count_below(set, least_, least_.is_open);
    return {first, std::max(first, count_below(set, greatest_, !greatest_.is_open)) - first};
  }
  const auto size = static_cast<int64_t>(set.size());
  const int64_t first = std::max<int64_t>(least_.rank + (least_.rank < 0 ? size : 0), 0);
  const int64_t last = std::min(greatest_.rank + (greatest_.rank < 0 ? size : 0), size - 1);
  if (first > last) return {};
  return {static_cast<size_t>(descends_ ? size - 1 - last : first),
          static_cast<size_t>(last - first + 1)};
}

bool SortedRange::has(double score) const {
  return (least_.is_open ? score > least_.score : score >= least_.score) &&
         (greatest_.is_open ? score < greatest_.score : score <= greatest_.score);
}

Job write_ranks(Call& call, SortedSetView set, Ranks ranks, bool descends, Scores scores) {
  call.reply.check_room_for(ranks.count);
  call.reply.array(scores == Scores::kFlat ? 2 * ranks.count : ranks.count);
  if (ranks.count > kRanksAtOnce) return write_many_ranks(call, set, ranks, descends, scores);
  write_few_ranks(call.reply, set, ranks, descends, scores);
  return {};
}

void log_by_ranks(Call& call, std::initializer_list<std::string_view> start, Ranks ranks) {
  const Decimal first(ranks.count == 0 ? 1 : static_cast<int64_t>(ranks.first));
  const Decimal last(ranks.count == 0 ? 0 : static_cast<int64_t>(ranks.first + ranks.count - 1));
  std::vector<std::string_view> words(start);
  words.insert(words.end(), {first.text(), last.text()});
  call.log_as(words);
}

Job reach_last_step_unchanged(Call& call) {
  return reach_last_step(call, [&call](Texts) { call.must_restart = true; });
}

}  // namespace venn
