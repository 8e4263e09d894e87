#include <algorithm>
#include <array>
#include <vector>

#include "venn/commands/families.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/commands/sets/query_arguments.h"
#include "venn/commands/sorted_sets/arguments.h"
#include "venn/commands/sorted_sets/ranges.h"
#include "venn/core/algebra/evaluation.h"
#include "venn/core/set/sorted/combination.h"
#include "venn/engine/slices/last_step.h"

namespace venn::families {
namespace {

// How many scores may be stored or looked up between two looks at the clock.
constexpr size_t kScoresPerPause = 128;

// A score beside its member, and again in the order by score.
constexpr size_t kLeastBytesForAScore = 16;

// `numkeys key...`, which name sets or sorted sets.
struct ScoredInputs {
  explicit ScoredInputs(Call& call) {
    const int64_t count = call.args.integer();
    if (count < 1) {
      throw CommandError("ERR at least 1 input key is needed for '" +
                         std::string(call.command.name) + "' command");
    }
    keys = call.args.take(static_cast<size_t>(count));
    for (const std::string_view key : keys) {
      const Value* value = call.db.read(key);
      if (value != nullptr && !value->is_set() && value->type() != ValueType::kSortedSet)
        throw WrongType();
      sets.emplace_back(value);
    }
  }

  Texts keys;
  std::vector<SetView> sets;
};

Aggregate take_aggregate(Arguments& args) {
  if (args.accept("min")) return Aggregate::kMin;
  if (args.accept("max")) return Aggregate::kMax;
  if (args.accept("count")) return Aggregate::kCount;
  args.expect("sum");
  return Aggregate::kSum;
}

// `with_scores` is null for a command that lacks the option.
Combination take_combination(Arguments& args, Operator op, size_t inputs, bool* with_scores) {
  std::vector<double> weights(inputs, 1);
  Aggregate aggregate = Aggregate::kSum;
  const bool combines = op != Operator::kDifference;
  while (!args.empty()) {
    if (combines && args.size() > inputs && args.accept("weights")) {
      for (double& weight : weights)
        weight = to_score(args.next(), "ERR weight value is not a float");
    } else if (combines && args.accept("aggregate")) {
      aggregate = take_aggregate(args);
    } else if (with_scores != nullptr && args.accept("withscores")) {
      *with_scores = true;
    } else {
      throw CommandError(errors::kSyntax);
    }
  }
  return {std::move(weights), aggregate};
}

// A union, an intersection or a difference, on its way to a sorted set.
class ScoredResult {
 public:
  ScoredResult(Call& call, Operator op, std::string_view label, bool* with_scores)
      : call_(call),
        operator_(op),
        inputs_(call),
        combination_(take_combination(call.args, op, inputs_.keys.size(), with_scores)),
        order_(Combination::order_of(inputs_.sets)),
        draft_(call.shared.reclaimer, SortedSet::make_empty(label)) {}

  SortedSet set() { return {draft_.value, call_.shared.sets}; }
  Value::Ptr release() { return std::move(draft_.value); }

  Job compute() { return operator_ == Operator::kUnion ? accumulate() : select_and_score(); }

  // Reads the inputs as they are now. The scores so far are of no use if their order has changed.
  bool refresh_inputs() {
    for (size_t at = 0; at < inputs_.keys.size(); ++at)
      inputs_.sets[at] = SetView(call_.db.find_live(inputs_.keys[at]));
    return operator_ == Operator::kDifference || Combination::order_of(inputs_.sets) == order_;
  }

  void decide_again(std::string_view member) {
    const bool is_subtracted =
        operator_ == Operator::kDifference &&
        std::ranges::any_of(std::span(inputs_.sets).subspan(1),
                            [&](SetView input) { return input.contains(member); });
    if (is_subtracted || !store_score(member)) set().remove(member);
  }

 private:
  // Each input is read once, so the work follows their total.
  Job accumulate() {
    call_.check_room_for(std::ranges::max(inputs_.sets, {}, &SetView::size).size() *
                         kLeastBytesForAScore);
    for (const size_t input : order_) {
      const auto add = [&](std::string_view member, double score) {
        set().make_room_for(combination_.add({}, input, score, true));
        set().update(member, [&](std::optional<double> total) {
          return combination_.add(total, input, score, true);
        });
      };
      uint64_t cursor = 0;
      do {
        cursor = Combination::scan(inputs_.sets[input], cursor, kScoresPerPause, add);
        co_await call_.pause();
      } while (cursor != 0);
    }
  }

  // The planner finds the members as it does for sets, and only those need a score.
  Job select_and_score() {
    Draft<> members(call_.shared.reclaimer, nullptr);
    {
      Draft<StoringSink> sink(call_.shared.reclaimer, "", call_.shared.sets);
      Evaluation evaluation(Expression::over(operator_, inputs_.sets), call_.shared.sets.dictionary,
                            sink.value);
      while (evaluation.step()) co_await call_.pause();
      members.value = sink.value.finish();
    }
    call_.check_room_for(members.view().size() * kLeastBytesForAScore);
    const size_t lookups = operator_ == Operator::kDifference ? 1 : order_.size();
    const auto score = [this](std::string_view member) { store_score(member); };
    for (uint64_t cursor = 0;
         (cursor = members.view().scan_texts(cursor, 1 + (kScoresPerPause / lookups), score)) != 0;)
      co_await call_.pause();
  }

  // False if it has none.
  bool store_score(std::string_view member) {
    const std::optional<double> score =
        operator_ == Operator::kDifference
            ? Combination::score_in(inputs_.sets[0], member)
            : combination_.total_of(inputs_.sets, order_, member, operator_ == Operator::kUnion);
    if (!score) return false;
    set().make_room_for(*score);
    set().assign(member, *score);
    return true;
  }

  Call& call_;
  Operator operator_;
  ScoredInputs inputs_;
  Combination combination_;
  std::vector<size_t> order_;
  Draft<> draft_;
};

// NOLINTBEGIN(misc-const-correctness): awaiting a job runs it
template <Operator kOperator>
Job list_combined(Call& call) {
  bool with_scores = false;
  ScoredResult result(call, kOperator, "", &with_scores);
  Job computing = result.compute();
  co_await computing;
  const SortedSetView set = result.set().view();
  Job listing = write_ranks(call, set, {0, set.size()}, false, scores_for(call.reply, with_scores));
  co_await listing;
}

template <Operator kOperator>
Job store_combined(Call& call) {
  ScoredResult result(call, kOperator, call.args.next(), nullptr);
  Job computing = result.compute();
  co_await computing;
  Job ending = reach_last_step(call, [&](Texts members) {
    call.must_restart |= !result.refresh_inputs();
    for (const std::string_view member : members) result.decide_again(member);
  });
  co_await ending;
  result.set().compact();
  call.reply.integer(result.set().view().size());
  call.db.put(result.release());
}
// NOLINTEND(misc-const-correctness)

Job zintercard(Call& call) {
  const ScoredInputs inputs(call);
  size_t limit = SIZE_MAX;
  while (!call.args.empty()) {
    if (call.args.size() < 2 || !call.args.accept("limit")) throw CommandError(errors::kSyntax);
    limit = take_limit_value(call.args);
  }
  return jobs::reply_with_count(call, Expression::over(Operator::kIntersection, inputs.sets),
                                limit);
}

}  // namespace

Rows sorted_set_algebra() {
  using enum Operator;
  constexpr KeyPositions kCounted{.count_at = 1};
  constexpr KeyPositions kStored{1, 1, 1, 2, 1};
  constexpr std::string_view kListed =
      "numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM | MIN | MAX | COUNT)] [WITHSCORES]";
  constexpr std::string_view kKept =
      "destination numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM | MIN | MAX | COUNT)]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"zinter", -3, kRead, kCounted, list_combined<kIntersection>, kListed,
       "Lists the members that all the sets or sorted sets have, by their combined scores."},
      {"zunion", -3, kRead, kCounted, list_combined<kUnion>, kListed,
       "Lists the members that any of them has, by their combined scores."},
      {"zdiff", -3, kRead, kCounted, list_combined<kDifference>, "numkeys key... [WITHSCORES]",
       "Lists the members that only the first has, by score."},
      {"zinterstore", -4, kWrite | kGrows, kStored, store_combined<kIntersection>, kKept,
       "Stores an intersection as a sorted set."},
      {"zunionstore", -4, kWrite | kGrows, kStored, store_combined<kUnion>, kKept,
       "Stores a union as a sorted set."},
      {"zdiffstore", -4, kWrite | kGrows, kStored, store_combined<kDifference>,
       "destination numkeys key...", "Stores a difference as a sorted set."},
      {"zintercard", -3, kRead, kCounted, zintercard, "numkeys key... [LIMIT limit]",
       "Counts an intersection of sets or sorted sets."},
  });
  return kRows;
}

}  // namespace venn::families
