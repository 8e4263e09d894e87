#include <vector>

#include "venn/commands/families.h"
#include "venn/commands/jobs/carrying.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/commands/jobs/storing.h"
#include "venn/commands/keys/expiry_option.h"
#include "venn/commands/sets/query_arguments.h"
#include "venn/commands/sets/required_keys.h"

namespace venn::families {
namespace {

using jobs::read_sets;

// An exact count is as quick as an estimate here, so APPROX changes nothing.
size_t take_limit(Arguments& args, bool allows_approx = false) {
  size_t limit = SIZE_MAX;
  while (!args.empty()) {
    if (allows_approx && args.accept("approx")) continue;
    if (args.size() < 2 || !args.accept("limit")) throw CommandError(errors::kSyntax);
    limit = take_limit_value(args);
  }
  return limit;
}

template <Operator kOperator>
Job members_of(Call& call) {
  return jobs::reply_with_members(
      call, Expression::over(kOperator, read_sets(call.db, call.args.rest())), SIZE_MAX);
}

template <Operator kOperator>
Job count_of(Call& call) {
  const Texts keys = take_counted_keys(call.args);
  const size_t limit = take_limit(call.args, kOperator == Operator::kUnion);
  return jobs::reply_with_count(call, Expression::over(kOperator, read_sets(call.db, keys)), limit);
}

template <Operator kOperator>
Job store_of(Call& call) {
  const auto destination = call.args.next();
  const auto formula = [](std::span<const SetView> sets) {
    jobs::require_sets(sets);
    return Expression::over(kOperator, sets);
  };
  const auto commit = [&call](Value::Ptr result) { call.db.put(std::move(result)); };
  return jobs::store_result(call, destination, call.args.rest(), formula, commit, kOperator);
}

Job squerystore(Call& call) {
  const auto destination = call.args.next();
  const auto text = call.args.next();
  const Texts keys = take_counted_keys(call.args);
  const Texts without_options = call.request.first(call.request.size() - call.args.size());
  auto required = take_required_keys(call.args, keys);
  ExpiryOption expiry;
  if (expiry.accept(call.args) && expiry.form && expiry.form->is_absolute)
    throw CommandError(errors::kSyntax);
  if (!call.args.empty()) refuse_option(call.args, {"ex", "px"});
  const Deadline deadline = expiry.deadline(call);

  const auto formula = [text, &call,
                        required = std::move(required)](std::span<const SetView> sets) {
    // This runs again whenever an input has changed, and so notices one that has been emptied.
    demand_keys(call.db, required);
    return read_expression(call, text, sets);
  };
  const auto commit = [=, &call, began = call.now()](Value::Ptr result) {
    // The time to live counts from when the result appears.
    const int64_t delay = call.now() - began;
    const Deadline end =
        deadline ? Deadline(std::min(*deadline, INT64_MAX - delay) + delay) : deadline;
    if (end) call.log_as({"PEXPIREAT", destination, Decimal(*end).text()});
    call.db.put(std::move(result), end);
  };
  return jobs::store_result(call, destination, keys, formula, commit, {}, without_options);
}

}  // namespace

Rows set_algebra() {
  using enum Operator;
  constexpr KeyPositions kCounted{.count_at = 1};
  constexpr KeyPositions kDestinationAndCounted{1, 1, 1, 3, 1};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sinter", -2, kRead, kEveryKey, members_of<kIntersection>, "key...",
       "Lists the members that all the sets have."},
      {"sunion", -2, kRead, kEveryKey, members_of<kUnion>, "key...",
       "Lists the members that any of the sets has."},
      {"sdiff", -2, kRead, kEveryKey, members_of<kDifference>, "key...",
       "Lists the members that only the first set has."},
      {"sinterstore", -3, kWrite | kGrows, kDestinationAndKeys, store_of<kIntersection>,
       "destination key...", "Stores an intersection."},
      {"sunionstore", -3, kWrite | kGrows, kDestinationAndKeys, store_of<kUnion>,
       "destination key...", "Stores a union."},
      {"sdiffstore", -3, kWrite | kGrows, kDestinationAndKeys, store_of<kDifference>,
       "destination key...", "Stores a difference."},
      {"sintercard", -3, kRead, kCounted, count_of<kIntersection>, "numkeys key... [LIMIT limit]",
       "Counts an intersection."},
      {"sunioncard", -3, kRead, kCounted, count_of<kUnion>, "numkeys key... [APPROX] [LIMIT limit]",
       "Counts a union, exactly even with APPROX."},
      {"sdiffcard", -3, kRead, kCounted, count_of<kDifference>, "numkeys key... [LIMIT limit]",
       "Counts a difference."},
      {"squerystore", -5, kWrite | kGrows, kDestinationAndCounted, squerystore,
       "destination expression numkeys key... [REQUIRE range] [EX seconds | PX milliseconds]",
       "Stores a set expression. Venn's own."},
  });
  return kRows;
}

}  // namespace venn::families
