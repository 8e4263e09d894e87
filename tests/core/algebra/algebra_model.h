#pragma once

#include <iterator>
#include <map>

#include "core/set/mirrored_set.h"
#include "venn/core/algebra/evaluation.h"

namespace venn::test {

inline constexpr std::array kOperators = {Operator::kIntersection, Operator::kUnion,
                                          Operator::kDifference, Operator::kSymmetricDifference};

// Views of the inputs' models, ascending.
using Sorted = std::vector<std::string_view>;

// By the standard library's algorithms.
template <typename List>
List model_combination(Operator op, const List& left, const List& right) {
  List result;
  const auto out = std::back_inserter(result);
  switch (op) {
    case Operator::kIntersection:
      std::ranges::set_intersection(left, right, out);
      break;
    case Operator::kUnion:
      std::ranges::set_union(left, right, out);
      break;
    case Operator::kDifference:
      std::ranges::set_difference(left, right, out);
      break;
    case Operator::kSymmetricDifference:
      std::ranges::set_symmetric_difference(left, right, out);
      break;
  }
  return result;
}

// A condition is put to each member of each input, so those must include all that meet it.
inline Sorted model_condition(const Expression& expression, std::span<const MirroredSet> inputs) {
  std::set<std::string_view> passing;
  for (const MirroredSet& input : inputs) {
    for (const std::string& member : input.model) {
      if (expression.contains(member)) passing.insert(member);
    }
  }
  return {passing.begin(), passing.end()};
}

inline Sorted model_result(const Expression& expression, std::span<const MirroredSet> inputs) {
  if (expression.is_input()) {
    const auto input = std::ranges::find(inputs, expression.set.value(),
                                         [](const MirroredSet& set) { return set.value.get(); });
    return input == inputs.end() ? Sorted() : Sorted(input->model.begin(), input->model.end());
  }
  if (expression.condition) return model_condition(expression, inputs);
  if (expression.is_counted()) {
    std::map<std::string_view, size_t> counts;
    for (const Expression& operand : expression.operands) {
      for (const std::string_view member : model_result(operand, inputs)) ++counts[member];
    }
    const auto [least, is_exact] = expression.quorum;
    Sorted passing;
    for (const auto& [member, count] : counts) {
      if (count == least || (count > least && !is_exact)) passing.push_back(member);
    }
    return passing;
  }
  Sorted result = model_result(expression.operands.front(), inputs);
  for (const Expression& operand : std::span(expression.operands).subspan(1))
    result = model_combination(expression.op, result, model_result(operand, inputs));
  return result;
}

// The same members as a sorted set, with scores from 0 to 99.
inline MirroredSet with_scores(const Names& members, Random& random) {
  MirroredSet set;
  set.model.insert(members.begin(), members.end());
  set.value = SortedSet::make_empty("label");
  SortedSet scored(set.value, context_with(set.limits));
  for (const std::string& member : members)
    scored.assign(member, static_cast<double>(random.below(10'000)) / 100);
  return set;
}

// Returns the number of steps.
inline size_t run_to_end(Evaluation& evaluation) {
  size_t steps = 1;
  // Whatever is not held at a pause is freed there.
  for (; evaluation.step(); ++steps) sweep();
  return steps;
}

inline size_t counted_result(const Expression& expression, size_t limit = SIZE_MAX) {
  Sink sink(limit);
  Evaluation evaluation(expression, shared_dictionary(), sink);
  run_to_end(evaluation);
  return sink.count();
}

inline Names listed_result(const Expression& expression, size_t limit = SIZE_MAX,
                           const Route& route = {}) {
  Names members;
  VisitingSink sink(limit, [&](std::string_view member) { members.emplace_back(member); }, route);
  Evaluation evaluation(expression, shared_dictionary(), sink);
  run_to_end(evaluation);
  return members;
}

inline Value::Ptr stored_result(const Expression& expression) {
  const SetLimits limits;
  StoringSink sink("result", context_with(limits));
  Evaluation evaluation(expression, shared_dictionary(), sink);
  run_to_end(evaluation);
  return sink.finish();
}

inline Encoding most_compact_encoding(const Sorted& members) {
  const auto is_integer = [](std::string_view text) { return parse_integer(text).has_value(); };
  const auto is_short = [](std::string_view text) { return text.size() <= 64; };
  if (members.size() <= 512 && std::ranges::all_of(members, is_integer)) return Encoding::kIntset;
  if (members.size() <= 128 && std::ranges::all_of(members, is_short)) return Encoding::kListpack;
  return Encoding::kHashtable;
}

// Whether a page each way, from some way into the result's integers, is right.
inline bool pages_agree(const Expression& expression, const Sorted& expected, size_t limit) {
  std::vector<int64_t> numbers;
  for (const std::string_view member : expected) {
    if (const auto number = parse_integer(member)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  const size_t skipped = numbers.size() * (limit % 4) / 4;
  for (const bool descends : {false, true}) {
    if (descends) std::ranges::reverse(numbers);
    Names page;
    for (size_t i = skipped; i < numbers.size() && page.size() < limit; ++i)
      page.push_back(std::to_string(numbers[i]));
    const auto after = skipped == 0 ? std::nullopt : std::optional(numbers[skipped - 1]);
    const auto route = Route::of_integers(descends, after);
    if (!route || listed_result(expression, limit, *route) != page) return false;
  }
  return true;
}

// Evaluates into every kind of sink. Names the first that differs from the model, if any does.
inline std::string_view first_wrong_result(const Expression& expression,
                                           std::span<const MirroredSet> inputs, size_t limit) {
  const Sorted expected = model_result(expression, inputs);
  const size_t limited = std::min(limit, expected.size());
  const auto are_some_of_expected = [&](const Names& members, size_t size) {
    Sorted sorted = views_of(members);
    std::ranges::sort(sorted);
    return members.size() == size && std::ranges::includes(expected, sorted);
  };
  if (counted_result(expression) != expected.size()) return "count";
  if (counted_result(expression, limit) != limited) return "limited count";
  if (!are_some_of_expected(listed_result(expression), expected.size())) return "list";
  if (!are_some_of_expected(listed_result(expression, limit), limited)) return "limited list";
  if (!pages_agree(expression, expected, limit)) return "page";

  const Value::Ptr value = stored_result(expression);
  const SetView stored(value.get());
  if (stored.size() != expected.size() || list(stored).size() != expected.size() ||
      !std::ranges::all_of(expected, [&](auto member) { return stored.contains(member); }))
    return "stored members";
  return value->encoding() == most_compact_encoding(expected) ? "" : "stored encoding";
}

}  // namespace venn::test
