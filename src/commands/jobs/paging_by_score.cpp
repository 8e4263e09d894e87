#include "venn/commands/jobs/paging.h"
#include "venn/commands/jobs/results.h"
#include "venn/core/algebra/id_batches.h"
#include "venn/core/algebra/plan.h"
#include "venn/core/algebra/score_column.h"
#include "venn/core/algebra/score_sorter.h"

// NOLINTBEGIN(misc-const-correctness): awaiting a job changes it
namespace venn::jobs {
namespace {

// Two ways to fill a sorter with one page.
class ScoredPage {
 public:
  ScoredPage(Call& call, const Page& page, const PageScores& scores)
      : call_(call), page_(page), scores_(scores) {}

  // Null until one has succeeded.
  ScoreSorter* sorter() { return sorter_ ? &*sorter_ : nullptr; }

  // Goes through the sorted set in its own order, and asks the expression about each member. It
  // gives up once that has proved much slower than the expression's size had promised.
  Job try_walking(Expression& expression) {
    constexpr size_t kAsksInAStep = 32;
    measure(expression);
    size_t asks_left = asks_worth_trying(expression.bounds);
    if (asks_left == 0) co_return;
    ScoreSorter& sorter = begin();
    double reached = 0;
    const auto ask = [&](std::string_view member, double score) {
      reached = score;
      if (expression.contains(member)) sorter.add({score, member});
    };
    const size_t step = std::max<size_t>(kAsksInAStep / expression.bounds.inputs, 1);
    for (Ranks left = ranks_ahead(); left.count != 0;) {
      const size_t count = std::min({step, left.count, asks_left});
      if (count == 0) {
        sorter_.reset();
        co_return;
      }
      asks_left -= count;
      left.count -= count;
      scores_.set.visit({left.first + (page_.descends ? left.count : 0), count}, page_.descends,
                        ask);
      left.first += page_.descends ? 0 : count;
      // The set breaks ties by bytes alone, so the last score must be read to its end.
      if (const auto bar = sorter.bar(); bar && bar->score != reached) co_return;
      co_await call_.pause();
    }
  }

  // Looks up the score of every member.
  Job scan(SetView members) {
    Dictionary& dictionary = call_.shared.sets.dictionary;
    ScoreSorter& sorter = begin();
    ScoreLookup lookup(scores_.set, dictionary);
    const auto add = [&](IdKind kind, Ids ids) {
      sorter.add(kind, ids, lookup.find(kind, ids), dictionary);
    };
    for (IdBatches batches(members, {}, dictionary); batches.step(add);) co_await call_.pause();
  }

 private:
  ScoreSorter& begin() {
    std::optional<ScoreSorter::Entry> after;
    if (page_.after) after = {scores_.after, *page_.after};
    return sorter_.emplace(Sorter::Options{page_.descends, page_.offset, page_.limit}, after);
  }

  Ranks ranks_ahead() const {
    const size_t size = scores_.set.size();
    if (!page_.after) return {0, size};
    const size_t below = scores_.set.count_below(scores_.after, page_.descends);
    return page_.descends ? Ranks{0, below} : Ranks{below, size - below};
  }

  size_t asks_worth_trying(const Bounds& bounds) const {
    constexpr size_t kScannedForAnAsk = 16;
    constexpr size_t kPatience = 16;
    const size_t size = scores_.set.size();
    const size_t members = std::min(bounds.members, size);
    if (page_.limit >= members || page_.offset >= members) return 0;
    const size_t expected = (page_.offset + page_.limit) * ((size / members) + 1);
    const size_t affordable = members / (kScannedForAnAsk * bounds.inputs);
    return expected > affordable ? 0 : std::min(affordable, kPatience * (expected + kPatience));
  }

  Call& call_;
  Page page_;
  PageScores scores_;
  std::optional<ScoreSorter> sorter_;
};

}  // namespace

Job reply_with_page(Call& call, Expression expression, Page page, PageScores scores) {
  ScoredPage scored(call, page, scores);
  Results results(call);
  const bool is_input = expression.is_input();
  Job job = scored.try_walking(expression);
  co_await job;
  if (scored.sorter() == nullptr) {
    Expression result{SetView()};
    job = results.compute_within(std::move(expression), scores.set.members(), result.set);
    co_await job;
    // Its size is now known, and it is quicker to ask.
    job = is_input ? Job() : scored.try_walking(result);
    co_await job;
    job = scored.sorter() != nullptr ? Job() : scored.scan(result.set);
    co_await job;
  }
  ScoreSorter& sorter = *scored.sorter();
  while (sorter.step()) co_await call.pause();

  const bool has_pairs = scores.are_shown && call.reply.protocol() == 3;
  call.reply.array(sorter.size() * (scores.are_shown && !has_pairs ? 2 : 1));
  for (size_t left = sorter.size(); left > 0; --left) {
    const auto [score, member] = sorter.next();
    if (has_pairs) call.reply.array(2);
    call.reply.bulk(member);
    if (scores.are_shown) call.reply.real(score);
    co_await call.pause_after_member();
  }
}

}  // namespace venn::jobs
// NOLINTEND(misc-const-correctness)
