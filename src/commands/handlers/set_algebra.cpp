#include <functional>
#include <vector>

#include "venn/commands/call.h"
#include "venn/commands/expiry_option.h"
#include "venn/commands/expression_effects.h"
#include "venn/commands/families.h"
#include "venn/core/algebra/evaluation.h"
#include "venn/core/algebra/expression_parser.h"

namespace venn::families {
namespace {

// Every key's type is checked, even where a missing one has already decided the result.
std::vector<SetView> read_sets(Call& call, Texts keys) {
  std::vector<SetView> sets;
  sets.reserve(keys.size());
  for (const std::string_view key : keys) sets.push_back(call.db.read_set(key));
  return sets;
}

Texts take_counted_keys(Arguments& args) {
  const size_t count = args.count(1, "ERR numkeys should be greater than 0");
  if (count > args.size())
    throw CommandError("ERR Number of keys can't be greater than number of args");
  return args.take(count);
}

// An exact count is as quick as an estimate here, so APPROX changes nothing.
size_t take_limit(Arguments& args, bool allows_approx = false) {
  size_t limit = 0;
  while (!args.empty()) {
    if (allows_approx && args.accept("approx")) continue;
    if (args.size() < 2 || !args.accept("limit")) throw CommandError(errors::kSyntax);
    limit = args.count(0, "ERR LIMIT can't be negative");
  }
  return limit == 0 ? SIZE_MAX : limit;
}

Job reply_with_members(Call& call, Expression expression, size_t limit) {
  const uint64_t start = call.reply.position();
  VisitingSink sink(limit, [&reply = call.reply](std::string_view member) { reply.bulk(member); });
  Evaluation evaluation(std::move(expression), call.shared.sets.hasher, sink);
  while (evaluation.step()) co_await call.pause();
  call.reply.set_at(start, sink.count());
}

Job reply_with_count(Call& call, Expression expression, size_t limit) {
  Sink sink(limit);
  Evaluation evaluation(std::move(expression), call.shared.sets.hasher, sink);
  while (evaluation.step()) co_await call.pause();
  call.reply.integer(sink.count());
}

// `commit` takes the result, once nobody else is reading the destination.
Job store_result(Call& call, std::string_view destination, Expression expression,
                 std::function<void(Value::Ptr)> commit) {
  StoringSink sink(destination, call.shared.sets);
  Evaluation evaluation(std::move(expression), call.shared.sets.hasher, sink);
  while (evaluation.step()) co_await call.pause();
  Value::Ptr result = sink.finish();
  while (call.destination_is_held()) co_await Call::wait();
  commit(std::move(result));
  call.reply.integer(sink.count());
}

template <Operator kOperator>
Job members_of(Call& call) {
  return reply_with_members(call, Expression::over(kOperator, read_sets(call, call.args.rest())),
                            SIZE_MAX);
}

template <Operator kOperator>
Job count_of(Call& call) {
  const Texts keys = take_counted_keys(call.args);
  const size_t limit = take_limit(call.args, kOperator == Operator::kUnion);
  return reply_with_count(call, Expression::over(kOperator, read_sets(call, keys)), limit);
}

template <Operator kOperator>
Job store_of(Call& call) {
  const auto destination = call.args.next();
  return store_result(call, destination,
                      Expression::over(kOperator, read_sets(call, call.args.rest())),
                      [&call](Value::Ptr result) { call.db.put(std::move(result)); });
}

Expression read_expression(Call& call, std::string_view text, Texts keys) {
  try {
    return parse_expression(text, read_sets(call, keys));
  } catch (const ExpressionError& error) {
    throw CommandError(std::string("ERR ") + error.what());
  }
}

template <Job (*kAnswer)(Call&, Expression, size_t)>
Job squery(Call& call) {
  const auto text = call.args.next();
  const Texts keys = take_counted_keys(call.args);
  const size_t limit = take_limit(call.args);
  return kAnswer(call, read_expression(call, text, keys), limit);
}

Job squerystore(Call& call) {
  const auto destination = call.args.next();
  const auto text = call.args.next();
  const Texts keys = take_counted_keys(call.args);
  ExpiryOption expiry;
  if (expiry.accept(call.args) && expiry.form && expiry.form->is_absolute)
    throw CommandError(errors::kSyntax);
  call.args.expect_end();
  const Deadline deadline = expiry.deadline(call);
  const Expression expression = read_expression(call, text, keys);

  return store_result(
      call, destination, expression, [=, &call, began = call.shared.now](Value::Ptr result) {
        // The time to live counts from when the result appears.
        const int64_t delay = call.shared.now - began;
        const Deadline end =
            deadline ? Deadline(std::min(*deadline, INT64_MAX - delay) + delay) : deadline;
        log_stored_expression(call, expression, *result);
        if (end) call.log_as({"PEXPIREAT", destination, Decimal(*end).text()});
        call.db.put(std::move(result), end);
      });
}

}  // namespace

Rows set_algebra() {
  using enum Operator;
  constexpr KeyPositions kCounted{.count_at = 1};
  constexpr KeyPositions kCountedAfterExpression{.count_at = 2};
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
      {"squery", -4, kRead, kCountedAfterExpression, squery<reply_with_members>,
       "expression numkeys key... [LIMIT limit]",
       "Lists the members of a set expression. Venn's own."},
      {"squerycard", -4, kRead, kCountedAfterExpression, squery<reply_with_count>,
       "expression numkeys key... [LIMIT limit]", "Counts a set expression. Venn's own."},
      {"squerystore", -5, kWrite | kGrows, kDestinationAndCounted, squerystore,
       "destination expression numkeys key... [EX seconds | PX milliseconds]",
       "Stores a set expression. Venn's own."},
  });
  return kRows;
}

}  // namespace venn::families
