#include "venn/commands/jobs/questions.h"

#include <deque>

#include "venn/commands/jobs/hmac.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/commands/jobs/storing.h"
#include "venn/core/algebra/evaluation.h"
#include "venn/core/algebra/ranking.h"

// NOLINTBEGIN(misc-const-correctness): awaiting a job changes it
namespace venn::jobs {
namespace {

// Keeps the sets that one job computes, until that ends.
class Results {
 public:
  explicit Results(Call& call) : call_(call) {}

  // An input is its own result, at no cost.
  Job compute(Expression expression, SetView& result) {
    if (expression.is_input()) {
      result = expression.set;
      co_return;
    }
    Reclaimer& reclaimer = call_.shared.reclaimer;
    Draft<StoringSink> draft(reclaimer, "", call_.shared.sets);
    Evaluation evaluation(std::move(expression), call_.shared.sets.dictionary, draft.value);
    while (evaluation.step()) co_await call_.pause();
    result = kept_.emplace_back(reclaimer, draft.value.finish()).view();
  }

 private:
  Call& call_;
  std::deque<Draft<>> kept_;
};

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

}  // namespace

Job reply_with_top(Call& call, Expression expression, std::vector<SetView> sets, size_t limit) {
  Results results(call);
  SetView candidates;
  Job computing = results.compute(std::move(expression), candidates);
  co_await computing;
  call.reply.check_room_for(std::min(limit, candidates.size()));
  for (SetView& set : sets) {
    if (!Tally::is_worth_narrowing(set.size(), candidates.size())) continue;
    Job narrowing = results.compute(shared_by(set, candidates), set);
    co_await narrowing;
    co_await call.pause();
  }
  Ranking ranking(candidates, std::move(sets), limit, call.shared.sets.dictionary);
  while (ranking.step()) co_await call.pause();

  const bool has_pairs = call.reply.protocol() == 3;
  call.reply.array(ranking.size() * (has_pairs ? 1 : 2));
  for (size_t left = ranking.size(); left > 0; --left) {
    const auto [member, count] = ranking.next();
    if (has_pairs) call.reply.array(2);
    call.reply.field(member, static_cast<int64_t>(count));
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
