#include <array>
#include <optional>

#include "venn/commands/families.h"
#include "venn/commands/sorted_sets/ranges.h"

namespace venn::families {
namespace {

// What follows the key in ZRANGE. Its older forms settle the kind and the direction beforehand.
struct ZrangeArguments {
  ZrangeArguments(Arguments& args, std::optional<RangeKind> fixed_kind, bool fixed_descends,
                  bool stores)
      : ends(args.take(2)), kind(fixed_kind), descends(fixed_descends) {
    while (!args.empty()) {
      if (!stores && args.accept("withscores")) {
        with_scores = true;
      } else if (args.size() >= 3 && args.accept("limit")) {
        offset = args.integer();
        count = args.integer();
      } else if (!fixed_kind && !descends && args.accept("rev")) {
        descends = true;
      } else if (!kind && args.accept("bylex")) {
        kind = RangeKind::kText;
      } else if (!kind && args.accept("byscore")) {
        kind = RangeKind::kScore;
      } else {
        throw CommandError(errors::kSyntax);
      }
    }
    if (count != -1 && is_by_rank()) {
      throw CommandError(
          "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (with_scores && kind == RangeKind::kText)
      throw CommandError("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
  }

  bool is_by_rank() const { return kind.value_or(RangeKind::kRank) == RangeKind::kRank; }

  SortedRange range() const {
    const size_t least = descends && !is_by_rank() ? 1 : 0;
    return {kind.value_or(RangeKind::kRank), ends[least], ends[1 - least], descends};
  }

  // A negative offset leaves nothing, and a negative count is no limit.
  Ranks limit(Ranks ranks) const {
    if (is_by_rank()) return ranks;
    ranks.take(static_cast<size_t>(offset), descends);
    return ranks.take(static_cast<size_t>(count), descends);
  }

  Texts ends;
  std::optional<RangeKind> kind;
  bool descends;
  bool with_scores = false;
  int64_t offset = 0;
  int64_t count = -1;
};

Job list_range(Call& call, std::optional<RangeKind> kind, bool descends) {
  const auto key = call.args.next();
  const ZrangeArguments options(call.args, kind, descends, false);
  const SortedRange range = options.range();
  const SortedSetView set = call.db.read_sorted_set(key);
  return write_ranks(call, set, options.limit(range.in(set)), options.descends,
                     scores_for(call.reply, options.with_scores));
}

Job zrange(Call& call) { return list_range(call, {}, false); }

template <RangeKind kKind, bool kDescends>
Job zrange_by(Call& call) {
  return list_range(call, kKind, kDescends);
}

Job zrangestore(Call& call) {
  constexpr size_t kCopiedPerPause = 128;
  const auto destination = call.args.next();
  const auto source = call.args.next();
  const ZrangeArguments options(call.args, {}, false, true);
  const SortedRange range = options.range();
  const SortedSetView set = call.db.read_sorted_set(source);
  Draft<> draft(call.shared.reclaimer, SortedSet::make_empty(destination));
  SortedSet result(draft.value, call.shared.sets);
  const Ranks ranks = options.limit(range.in(set));
  for (Ranks left = ranks; left.count > 0;) {
    set.visit(left.take(kCopiedPerPause, false), false,
              [&](std::string_view member, double score) { result.append(member, score); });
    co_await call.pause();
  }
  result.compact();
  Job ending = reach_last_step_unchanged(call);  // NOLINT(misc-const-correctness): it is awaited
  co_await ending;
  call.reply.integer(result.view().size());
  if (range.kind() == RangeKind::kText)
    log_by_ranks(call, {"ZRANGESTORE", destination, source}, ranks);
  call.db.put(std::move(draft.value));
}

template <RangeKind kKind>
void count_range(Call& call) {
  const Texts words = call.args.rest();
  const SortedRange range(kKind, words[1], words[2]);
  call.reply.integer(range.in(call.db.read_sorted_set(words[0])).count);
}

}  // namespace

Rows sorted_set_ranges() {
  using enum RangeKind;
  constexpr KeyPositions kDestinationAndSource{1, 2, 1, 0, 1};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"zrange", -4, kRead, kOneKey, zrange,
       "key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
       "Lists the members in a range of places, scores or texts."},
      {"zrangestore", -5, kWrite | kGrows, kDestinationAndSource, zrangestore,
       "destination source start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count]",
       "Stores such a range."},
      {"zrevrange", -4, kRead, kOneKey, zrange_by<kRank, true>, "key start stop [WITHSCORES]",
       "The same as ZRANGE with REV."},
      {"zrangebyscore", -4, kRead, kOneKey, zrange_by<kScore, false>,
       "key min max [WITHSCORES] [LIMIT offset count]", "The same as ZRANGE with BYSCORE."},
      {"zrevrangebyscore", -4, kRead, kOneKey, zrange_by<kScore, true>,
       "key max min [WITHSCORES] [LIMIT offset count]", "The same as ZRANGE with BYSCORE and REV."},
      {"zrangebylex", -4, kRead, kOneKey, zrange_by<kText, false>,
       "key min max [LIMIT offset count]", "The same as ZRANGE with BYLEX."},
      {"zrevrangebylex", -4, kRead, kOneKey, zrange_by<kText, true>,
       "key max min [LIMIT offset count]", "The same as ZRANGE with BYLEX and REV."},
      {"zcount", 4, kRead | kFast | kBrief, kOneKey, count_range<kScore>, "key min max",
       "Counts the members in a range of scores."},
      {"zlexcount", 4, kRead | kFast | kBrief, kOneKey, count_range<kText>, "key min max",
       "Counts the members in a range of texts, where all scores are equal."},
  });
  return kRows;
}

}  // namespace venn::families
