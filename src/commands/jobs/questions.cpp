#include "venn/commands/jobs/questions.h"

#include <limits>

#include "venn/commands/jobs/hmac.h"
#include "venn/commands/jobs/results.h"
#include "venn/commands/jobs/roaring.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/core/algebra/id_batches.h"
#include "venn/core/algebra/ranking.h"
#include "venn/core/exact_sum.h"

// NOLINTBEGIN(misc-const-correctness): awaiting a job changes it
namespace venn::jobs {
namespace {

Expression shared_by(SetView left, SetView right) {
  return Expression::over(Operator::kIntersection, std::array{left, right});
}

Job write_seeded_draws(Call& call, SetView entrants, size_t count, std::string_view seed) {
  constexpr size_t kHashedPerPause = 32;
  Hmac hmac(seed);
  Sorter sorter({.count = count});
  const auto enter = [&](std::string_view text) { sorter.add({0, hmac.of(text), text}); };
  for (uint64_t cursor = 0; (cursor = entrants.scan_texts(cursor, kHashedPerPause, enter)) != 0;)
    co_await call.pause();
  while (sorter.step()) co_await call.pause();
  for (size_t drawn = 0; drawn < count; ++drawn) {
    call.reply.bulk(sorter.next());
    co_await call.pause_after_member();
  }
}

// Each member must have a score.
Job write_statistics(Call& call, SetView members, SortedSetView scored) {
  Dictionary& dictionary = call.shared.sets.dictionary;
  ScoreLookup lookup(scored, dictionary);
  ExactSum sum;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  const auto add = [&](IdKind kind, Ids ids) {
    const std::span scores = lookup.find(kind, ids);
    sum.add(scores);
    least = std::min(least, std::ranges::min(scores));
    greatest = std::max(greatest, std::ranges::max(scores));
  };
  for (IdBatches batches(members, {}, dictionary); batches.step(add);) co_await call.pause();
  call.reply.array(4);
  call.reply.integer(members.size());
  call.reply.real(sum.total());
  // Adding drops the sign of a zero, which would depend on the order of the members.
  for (const double extreme : {least, greatest})
    members.empty() ? call.reply.null() : call.reply.real(extreme + 0.0);
}

}  // namespace

Job reply_with_top(Call& call, Expression expression, std::vector<SetView> sets, size_t limit,
                   std::optional<SortedSetView> sizes) {
  Results results(call);
  SetView candidates;
  Job computing = sizes
                      ? results.compute_within(std::move(expression), sizes->members(), candidates)
                      : results.compute(std::move(expression), candidates);
  co_await computing;
  call.reply.check_room_for(std::min(limit, candidates.size()));
  for (SetView& set : sets) {
    if (!Tally::is_worth_narrowing(set.size(), candidates.size())) continue;
    Job narrowing = results.compute(shared_by(set, candidates), set);
    co_await narrowing;
    co_await call.pause();
  }
  Ranking ranking(candidates, std::move(sets), limit, call.shared.sets.dictionary, sizes);
  while (ranking.step()) co_await call.pause();

  const bool has_pairs = call.reply.protocol() == 3;
  call.reply.array(ranking.size() * (has_pairs ? 1 : 2));
  for (size_t left = ranking.size(); left > 0; --left) {
    const auto [score, member] = ranking.next();
    if (has_pairs) call.reply.array(2);
    call.reply.bulk(member);
    sizes ? call.reply.real(score) : call.reply.integer(score);
    co_await call.pause_after_member();
  }
}

Job reply_with_facets(Call& call, Expression expression, std::vector<SetView> sets) {
  Results results(call);
  SetView members;
  Job computing = results.compute(std::move(expression), members);
  co_await computing;
  call.reply.array(sets.size());
  for (const SetView set : sets) {
    Job counting = reply_with_count(call, shared_by(members, set), SIZE_MAX);
    co_await counting;
    co_await call.pause();
  }
}

Job reply_with_statistics(Call& call, Expression expression, SortedSetView scored,
                          std::optional<std::vector<SetView>> groups) {
  Results results(call);
  SetView members;
  Job job = results.compute_within(std::move(expression), scored.members(), members);
  co_await job;
  if (!groups) {
    job = write_statistics(call, members, scored);
    co_await job;
    co_return;
  }
  call.reply.array(groups->size());
  for (SetView group : *groups) {
    Results of_group(call);
    job = of_group.compute_within(Expression(members), group, group);
    co_await job;
    job = write_statistics(call, group, scored);
    co_await job;
    co_await call.pause();
  }
}

Job reply_with_roaring(Call& call, Expression expression, roaring::Width width) {
  Results results(call);
  SetView members;
  Job job = results.compute(std::move(expression), members);
  co_await job;
  job = export_roaring(call, members, width);
  co_await job;
}

Job reply_with_draw(Call& call, Expression expression, size_t count,
                    std::optional<std::string_view> seed) {
  Results results(call);
  SetView entrants;
  Job computing = results.compute(std::move(expression), entrants);
  co_await computing;
  count = std::min(count, entrants.size());
  call.reply.check_room_for(count);
  call.reply.array(count);
  if (count == 0) co_return;
  Job drawing = seed ? write_seeded_draws(call, entrants, count, *seed)
                     : write_distinct_draws(call, entrants, count);
  co_await drawing;
}

}  // namespace venn::jobs
// NOLINTEND(misc-const-correctness)
