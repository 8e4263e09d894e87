#include <array>
#include <optional>
#include <string>
#include <vector>

#include "venn/commands/families.h"
#include "venn/commands/sorted_sets/ranges.h"
#include "venn/engine/slices/last_step.h"

namespace venn::families {
namespace {

void remove_few_ranks(Call& call, SortedSetView set, Ranks ranks) {
  if (ranks.count == 0) return;
  const std::string key(set.value()->label());
  // A paused job that is told which members went need not begin again.
  std::vector<std::string> texts;
  if (call.shared.locks.is_locked(key, LockMode::kInUse))
    set.visit(ranks, false, [&](std::string_view member, double) { texts.emplace_back(member); });
  const std::vector<std::string_view> members(texts.begin(), texts.end());
  call.db.edit_sorted_set(key, kMembersRemoved, members, [&](SortedSet edited) {
    edited.remove(ranks);
    return ranks.count;
  });
}

void keep_outside(const SortedRange& range, SortedSetView current, Texts members, SortedSet rest) {
  for (const std::string_view member : members) {
    const std::optional<double> score = current.score_of(member);
    score && !range.has(*score) ? rest.assign(member, *score) : rest.remove(member);
  }
}

// Works on a clone, which takes the set's place at the end. A range of scores decides each member
// alone, so it can catch up with writers. Any other begins again, and keeps them waiting.
// With a range, it replies with the number removed.
Job remove_many_ranks(Call& call, SortedSetView set, Ranks ranks,
                      std::optional<SortedRange> range) {
  const std::string key(set.value()->label());
  const bool takes_all = ranks.count == set.size();
  Draft<> draft(call.shared.reclaimer,
                takes_all ? SortedSet::make_empty(key) : set.value()->clone(key));
  SortedSet rest(draft.value, call.shared.sets);
  for (Ranks left = ranks; !takes_all && left.count > 0;) {
    rest.remove(left.take(kRanksAtOnce, true));
    co_await call.pause();
  }
  const auto current = [&] { return SortedSetView(call.db.find_live(key)); };
  // NOLINTNEXTLINE(misc-const-correctness): awaiting it runs it
  Job ending = reach_last_step(call, [&](Texts members) {
    call.must_restart |= !range || range->kind() != RangeKind::kScore;
    if (range && !call.must_restart) keep_outside(*range, current(), members, rest);
  });
  co_await ending;
  const size_t removed = current().size() - rest.view().size();
  if (removed != 0) call.db.swap_edited(draft.value, removed);
  if (range && range->kind() == RangeKind::kText)
    log_by_ranks(call, {"ZREMRANGEBYRANK", key}, ranks);
  if (range) call.reply.integer(removed);
}

template <RangeKind kKind>
Job remove_range(Call& call) {
  const Texts words = call.args.rest();
  const SortedRange range(kKind, words[1], words[2]);
  const SortedSetView set = call.db.read_sorted_set(words[0]);
  const Ranks ranks = range.in(set);
  if (ranks.count > kRanksAtOnce) return remove_many_ranks(call, set, ranks, range);
  remove_few_ranks(call, set, ranks);
  if (kKind == RangeKind::kText && ranks.count != 0)
    log_by_ranks(call, {"ZREMRANGEBYRANK", words[0]}, ranks);
  call.reply.integer(ranks.count);
  return {};
}

Job pop_ranks(Call& call, SortedSetView set, size_t count, bool highest, Scores scores) {
  call.events = highest ? &events::kPopHighest : &events::kPopLowest;
  const Ranks ranks = Ranks{0, set.size()}.take(count, highest);
  // NOLINTBEGIN(misc-const-correctness): awaiting them runs them
  Job listing = write_ranks(call, set, ranks, highest, scores);
  co_await listing;
  if (ranks.count <= kRanksAtOnce) {
    remove_few_ranks(call, set, ranks);
    co_return;
  }
  Job removal = remove_many_ranks(call, set, ranks, {});
  co_await removal;
  // NOLINTEND(misc-const-correctness)
}

template <bool kHighest>
Job zpop(Call& call) {
  const auto key = call.args.next();
  if (call.args.size() > 1) throw CommandError(errors::kSyntax);
  const bool has_count = !call.args.empty();
  const size_t count = has_count ? call.args.count(0, errors::kNotPositive) : 1;
  return pop_ranks(call, call.db.read_sorted_set(key), count, kHighest,
                   has_count ? scores_for(call.reply, true) : Scores::kFlat);
}

Job zmpop(Call& call) {
  const Texts keys = call.args.take(call.args.count(1, "ERR numkeys should be greater than 0"));
  const bool highest = call.args.accept("max");
  if (!highest) call.args.expect("min");
  const bool has_count = call.args.size() > 1 && call.args.accept("count");
  const size_t count = has_count ? call.args.count(1, "ERR count should be greater than 0") : 1;
  call.args.expect_end();
  for (const std::string_view key : keys) {
    const SortedSetView set = call.db.read_sorted_set(key);
    if (set.empty()) continue;
    call.reply.array(2);
    call.reply.bulk(key);
    return pop_ranks(call, set, count, highest, Scores::kPaired);
  }
  call.reply.null_array();
  return {};
}

}  // namespace

Rows sorted_set_removals() {
  using enum RangeKind;
  constexpr KeyPositions kTrimmed = kOneKey.which_it(key_use::kTrims);
  constexpr KeyPositions kPopped = kOneKey.which_it(key_use::kTakes);
  constexpr KeyPositions kCounted = KeyPositions{.count_at = 1}.which_it(key_use::kTakes);
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"zremrangebyrank", 4, kWrite, kTrimmed, remove_range<kRank>, "key start stop",
       "Removes the members in a range of places."},
      {"zremrangebyscore", 4, kWrite, kTrimmed, remove_range<kScore>, "key min max",
       "Removes the members in a range of scores."},
      {"zremrangebylex", 4, kWrite, kTrimmed, remove_range<kText>, "key min max",
       "Removes the members in a range of texts, where all scores are equal."},
      {"zpopmin", -2, kWrite | kFast, kPopped, zpop<false>, "key [count]",
       "Removes and returns the members with the lowest scores."},
      {"zpopmax", -2, kWrite | kFast, kPopped, zpop<true>, "key [count]",
       "Removes and returns the members with the highest scores."},
      {"zmpop", -4, kWrite, kCounted, zmpop, "numkeys key... (MIN | MAX) [COUNT count]",
       "Pops from the first of some sorted sets that has members."},
  });
  return kRows;
}

}  // namespace venn::families
