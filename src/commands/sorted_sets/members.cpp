#include <cmath>

#include "venn/commands/families.h"
#include "venn/commands/sets/columns.h"
#include "venn/commands/sorted_sets/arguments.h"

namespace venn::families {
namespace {

struct ZaddOptions {
  ZaddOptions(Arguments& args, bool is_increment) : increments(is_increment) {
    for (;;) {
      if (args.accept("nx")) {
        only_adds = true;
      } else if (args.accept("xx")) {
        only_updates = true;
      } else if (args.accept("gt")) {
        only_raises = true;
      } else if (args.accept("lt")) {
        only_lowers = true;
      } else if (args.accept("ch")) {
        counts_updates = true;
      } else if (args.accept("incr")) {
        increments = true;
      } else {
        break;
      }
    }
    if (args.empty() || args.size() % 2 != 0) throw CommandError(errors::kSyntax);
    if (only_adds && only_updates)
      throw CommandError("ERR XX and NX options at the same time are not compatible");
    if ((only_adds && (only_raises || only_lowers)) || (only_raises && only_lowers))
      throw CommandError("ERR GT, LT, and/or NX options at the same time are not compatible");
    if (increments && args.size() > 2)
      throw CommandError("ERR INCR option supports a single increment-element pair");
  }

  // Nothing if the member is to be left alone.
  std::optional<double> new_score(std::optional<double> old, double given) const {
    if (!old) return only_updates ? std::nullopt : std::optional(given);
    if (only_adds) return {};
    const double score = increments ? *old + given : given;
    if ((only_raises && score <= *old) || (only_lowers && score >= *old)) return {};
    return score;
  }

  bool only_adds = false;
  bool only_updates = false;
  bool only_raises = false;
  bool only_lowers = false;
  bool counts_updates = false;
  bool increments;
};

void add_scored(Call& call, std::string_view key, const ZaddOptions& options, Texts members,
                std::span<const double> scores) {
  size_t added = 0;
  std::optional<double> last;
  const size_t changed = call.db.edit_sorted_set(key, kMembersAdded, members, [&](SortedSet set) {
    set.prepare_for(members.size());
    size_t count = 0;
    for (size_t i = 0; i < members.size(); ++i) {
      set.update(members[i], [&](std::optional<double> old) {
        last = options.new_score(old, scores[i]);
        if (!last || std::isnan(*last) || last == old) return old;
        added += old ? 0U : 1U;
        ++count;
        return last;
      });
    }
    return count;
  });
  if (last && std::isnan(*last)) throw CommandError("ERR resulting score is not a number (NaN)");
  options.increments ? write_score(call.reply, last)
                     : call.reply.integer(options.counts_updates ? changed : added);
}

template <bool kIncrements>
void zadd(Call& call) {
  const auto key = call.args.next();
  const ZaddOptions options(call.args, kIncrements);
  if (options.increments) call.events = &events::kScoreIncrement;
  if (call.args.size() == 2) {
    const double score = to_score(call.args.next());
    add_scored(call, key, options, call.args.rest(), {&score, 1});
    return;
  }
  std::vector<double> scores;
  std::vector<std::string_view> members;
  scores.reserve(call.args.size() / 2);
  members.reserve(call.args.size() / 2);
  while (!call.args.empty()) {
    scores.push_back(to_score(call.args.next()));
    members.push_back(call.args.next());
  }
  add_scored(call, key, options, members, scores);
}

// With the key. One bad score must keep all the others from being set.
size_t count_zadd_options(Texts request) {
  Arguments args(request.subspan(2));
  const ZaddOptions options(args, false);
  const Texts pairs = args.rest();
  for (size_t at = 0; at < pairs.size(); at += 2) to_score(pairs[at]);
  return request.size() - pairs.size() - 1;
}

void zrem(Call& call) {
  const auto key = call.args.next();
  const Texts members = call.args.rest();
  call.reply.integer(call.db.edit_sorted_set(key, kMembersRemoved, members, [&](SortedSet set) {
    size_t removed = 0;
    for (const std::string_view member : members) removed += set.remove(member) ? 1U : 0U;
    return removed;
  }));
}

void zcard(Call& call) { call.reply.integer(call.db.read_sorted_set(call.args.next()).size()); }

void zscore(Call& call) {
  const SortedSetView set = call.db.read_sorted_set(call.args.next());
  write_score(call.reply, set.score_of(call.args.next()));
}

void zmscore(Call& call) {
  const SortedSetView set = call.db.read_sorted_set(call.args.next());
  call.reply.array(call.args.size());
  for (const std::string_view member : call.args.rest())
    write_score(call.reply, set.score_of(member));
}

template <bool kDescends>
void zrank(Call& call) {
  const auto key = call.args.next();
  const auto member = call.args.next();
  if (call.args.size() > 1) throw CommandError(errors::wrong_arity(call.command.name));
  const bool with_score = call.args.accept("withscore");
  call.args.expect_end();
  const SortedSetView set = call.db.read_sorted_set(key);
  const std::optional<double> score = set.score_of(member);
  if (!score) {
    with_score ? call.reply.null_array() : call.reply.null();
    return;
  }
  const size_t rank = set.count_before(*score, member);
  if (with_score) call.reply.array(2);
  call.reply.integer(kDescends ? set.size() - 1 - rank : rank);
  if (with_score) call.reply.real(*score);
}

}  // namespace

Rows sorted_sets() {
  using namespace key_use;
  constexpr unsigned kOnMembers = kFast | kBrief | kMemberAt2;
  constexpr unsigned kScores = kWrite | kGrows | kFast | kBrief | kMemberAt3;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"zadd",
       -4,
       kScores,
       kOneKey.which_it(kAlters),
       {zadd<false>, {Parts::Join::kSum, 1, 2, count_zadd_options}},
       "key [NX | XX] [GT | LT] [CH] [INCR] (score member)...",
       "Adds members or sets their scores, and counts those that are new."},
      {"zincrby", 4, kScores, kOneKey, zadd<true>, "key increment member",
       "Adds to a member's score."},
      {"zrem",
       -3,
       kWrite | kOnMembers,
       kOneKey.which_it(kTrims),
       {zrem, kSumOverMembers},
       "key member...",
       "Removes members, and counts those that were there."},
      {"zcard", 2, kRead | kFast | kBrief, kOneKey.which_it(kInspects), zcard, "key",
       "Counts a sorted set's members."},
      {"zscore", 3, kRead | kOnMembers, kOneKey, zscore, "key member", "Gives a member's score."},
      {"zmscore",
       -3,
       kRead | kOnMembers,
       kOneKey,
       {zmscore, kAnswerForEachMember},
       "key member...",
       "Gives each member's score."},
      {"zrank", -3, kRead | kOnMembers, kOneKey, zrank<false>, "key member [WITHSCORE]",
       "Gives a member's place, from the lowest score."},
      {"zrevrank", -3, kRead | kOnMembers, kOneKey, zrank<true>, "key member [WITHSCORE]",
       "Gives a member's place, from the highest score."},
      {"zrandmember", -2, kRead, kOneKey, draw_with_column<ValueType::kSortedSet>,
       "key [count [WITHSCORES]]",
       "Returns members drawn uniformly. A negative count allows repeats."},
      {"zscan", -3, kRead, kOneKey, scan_with_column<ValueType::kSortedSet>,
       "key cursor [MATCH pattern] [COUNT count]", "Walks through the members and their scores."},
  });
  return kRows;
}

}  // namespace venn::families
