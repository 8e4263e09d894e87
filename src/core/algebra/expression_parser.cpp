#include "venn/core/algebra/expression_parser.h"

#include <cmath>
#include <optional>
#include <string>

namespace venn {
namespace {

std::optional<Operator> operator_of(char symbol) {
  switch (symbol) {
    case '&':
      return Operator::kIntersection;
    case '|':
      return Operator::kUnion;
    case '-':
      return Operator::kDifference;
    case '^':
      return Operator::kSymmetricDifference;
    default:
      return {};
  }
}

// In the simplest form that means the same.
Expression by_quorum(Quorum quorum, std::vector<Expression> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  if (quorum.least == operands.size()) return {Operator::kIntersection, std::move(operands)};
  if (quorum.least == 1 && !quorum.is_exact) return {Operator::kUnion, std::move(operands)};
  return {quorum, std::move(operands)};
}

// Makes one range of those on the same scores, as in "k1 >= 25 & k1 < 35".
Expression intersection_of(std::vector<Expression> operands) {
  const auto range_in = [](Expression& operand) {
    return operand.condition ? std::get_if<ScoreRange>(&operand.condition.edit().form) : nullptr;
  };
  std::vector<ScoreRange*> ranges;
  std::erase_if(operands, [&](Expression& operand) {
    ScoreRange* const range = range_in(operand);
    if (range == nullptr) return false;
    for (ScoreRange* const earlier : ranges) {
      if (earlier->set.value() != range->set.value()) continue;
      earlier->least = std::max(earlier->least, range->least);
      earlier->greatest = std::min(earlier->greatest, range->greatest);
      return true;
    }
    ranges.push_back(range);
    return false;
  });
  if (operands.size() == 1) return std::move(operands.front());
  return {Operator::kIntersection, std::move(operands)};
}

bool is_string(SetView input) { return input.value() != nullptr && input.value()->is_string(); }

std::string_view noun_for(ValueType type) {
  switch (type) {
    case ValueType::kString:
      return "a string";
    case ValueType::kSet:
      return "a set";
    case ValueType::kSortedSet:
      return "a sorted set";
    case ValueType::kHash:
      break;
  }
  return "a hash";
}

class Parser {
 public:
  Parser(std::string_view subject, std::string_view text, std::span<const SetView> inputs)
      : words_(subject, text, inputs.size()), inputs_(inputs) {}

  Expression whole_expression(const RoomCheck& check_room) {
    check_room_ = &check_room;
    Expression whole = chain(0);
    if (!words_.is_at_end())
      words_.fail(words_.is_at(")") ? "')' without '('" : "expected an operator: & | - ^");
    for (const SetView& input : inputs_) {
      if (is_string(input) && std::ranges::count(bitmaps_, input.value()) == 0) refuse_string();
    }
    return whole;
  }

  std::span<const SetView> whole_range() {
    const std::span<const SetView> sets = range();
    if (!words_.is_at_end()) words_.fail("expected a range such as k1..k9, and no more");
    require_sets(sets);
    return sets;
  }

  SortedSetView whole_scored_key() {
    const size_t index = words_.key();
    if (!words_.is_at_end()) words_.fail("expected one key such as k1, and no more");
    return scores_of(index);
  }

 private:
  Expression chain(size_t nesting) {
    Expression first = operand(nesting);
    const auto op = operator_of(words_.peek());
    if (!op) return first;
    std::vector<Expression> operands;
    operands.push_back(std::move(first));
    while (const auto next = operator_of(words_.peek())) {
      if (next != op) words_.fail("different operators need parentheses");
      words_.return_to(words_.position() + 1);
      operands.push_back(operand(nesting));
    }
    if (op == Operator::kIntersection) return intersection_of(std::move(operands));
    return {*op, std::move(operands)};
  }

  Expression operand(size_t nesting) {
    if (words_.is_at_key()) return key_or_comparison();
    if (is_digit(words_.peek()))
      words_.fail("expected a key such as k1, which also begins a comparison: k1 > 25");
    if (!words_.is_at("(")) return call(nesting);
    open(nesting);
    Expression inner = chain(nesting + 1);
    if (!words_.accept(")")) words_.fail("expected an operator or ')'");
    return inner;
  }

  Expression key_or_comparison() {
    const size_t index = mention();
    const std::optional<Relation> relation = words_.relation();
    if (!relation) {
      require_sets(inputs_.subspan(index, 1));
      return Expression(inputs_[index]);
    }
    const SortedSetView left = scores_of(index);
    if (words_.is_at_number()) return Expression(ScoreRange::of(left, *relation, words_.number()));
    if (!words_.is_at_key()) words_.fail("expected a number, or a key such as k1");
    const SortedSetView right = scores_of(mention());
    return Expression(ScorePair{left, right, *relation, offset()});
  }

  // A minus that no number follows is a difference.
  double offset() {
    const size_t start = words_.position();
    const bool subtracts = words_.accept("-");
    if (subtracts ? !words_.is_at_number() : !words_.accept("+")) {
      words_.return_to(start);
      return 0;
    }
    const double number = words_.number();
    if (std::isinf(number)) words_.fail_at(start, "what is added to a score must be finite");
    return subtracts ? -number : number;
  }

  Expression call(size_t nesting) {
    const size_t start = words_.position();
    const std::string name = words_.name();
    const bool has_count = name == "atleast" || name == "exactly";
    if (!has_count && name != "any" && name != "all" && name != "bits") {
      words_.fail_at(start, !name.empty() && words_.is_at("(")
                                ? "the functions are any, all, atleast, exactly and bits"
                                : "expected a key such as k1, or '('");
    }
    if (!words_.is_at("(")) words_.fail("expected '(' after " + name);
    open(nesting);
    if (name == "bits") return bits();
    const size_t count_start = words_.position();
    const size_t count = has_count ? leading_count() : 1;
    std::vector<Expression> operands = arguments(nesting + 1);
    if (count > operands.size()) {
      words_.fail_at(count_start, "the count is more than the number of sets, " +
                                      std::to_string(operands.size()));
    }
    const auto least = static_cast<uint32_t>(name == "all" ? operands.size() : count);
    return by_quorum({least, name == "exactly"}, std::move(operands));
  }

  Expression bits() {
    const size_t index = words_.key();
    count_keys(1);
    if (!words_.accept(")")) words_.fail("expected ')', since bits takes one key");
    const Value* const value = typed(index, ValueType::kString, "bits() needs a string");
    if (value == nullptr) return Expression(SetView());
    bitmaps_.push_back(value);
    return Expression(BitString{value->payload()});
  }

  size_t leading_count() {
    const size_t start = words_.position();
    const size_t count = words_.count();
    if (count < 1) words_.fail_at(start, "expected a count, from 1 to the number of sets");
    if (!words_.accept(",")) words_.fail("expected ',' after the count");
    return count;
  }

  // A few bytes of ranges can stand for a great many operands, so they are counted first.
  std::vector<Expression> arguments(size_t nesting) {
    constexpr size_t kTooFewToCheck = 1024;
    std::vector<Expression> others;
    std::vector<std::span<const SetView>> ranges;
    size_t count = 0;
    do {
      if (is_at_range()) {
        count_keys(ranges.emplace_back(range()).size());
        count += ranges.back().size();
      } else {
        others.push_back(chain(nesting));
        ranges.emplace_back();
        ++count;
      }
    } while (words_.accept(","));
    if (!words_.accept(")")) words_.fail("expected ',' or ')'");
    if (count > kTooFewToCheck && *check_room_) (*check_room_)(count * sizeof(Expression));

    std::vector<Expression> operands;
    operands.reserve(count);
    auto other = others.begin();
    for (const std::span<const SetView> sets : ranges) {
      if (sets.empty()) operands.push_back(std::move(*other++));
      require_sets(sets);
      for (const SetView set : sets) operands.emplace_back(set);
    }
    return operands;
  }

  bool is_at_range() {
    if (!words_.is_at_key()) return false;
    const size_t start = words_.position();
    words_.key();
    const bool is_range = words_.is_at("..");
    words_.return_to(start);
    return is_range;
  }

  std::span<const SetView> range() {
    const size_t start = words_.position();
    const size_t first = words_.key();
    const size_t last = words_.accept("..") ? words_.key() : first;
    if (last < first) words_.fail_at(start, "a range must not run backwards");
    return inputs_.subspan(first, last - first + 1);
  }

  // Of one key. Returns its index.
  size_t mention() {
    const size_t index = words_.key();
    if (words_.is_at(".."))
      words_.fail("a range must be a whole argument of any, all, atleast or exactly");
    count_keys(1);
    return index;
  }

  void open(size_t nesting) {
    if (nesting == kMaxExpressionNesting)
      words_.fail_for_limit("parentheses nest deeper than " + std::to_string(nesting));
    words_.accept("(");
  }

  void count_keys(size_t count) {
    keys_ += count;
    if (keys_ <= kMaxExpressionKeys) return;
    words_.fail_for_limit("keys are named more than " + std::to_string(kMaxExpressionKeys) +
                          " times");
  }

  SortedSetView scores_of(size_t index) const {
    return SortedSetView(typed(index, ValueType::kSortedSet, "has no scores"));
  }

  // Null for a missing key.
  const Value* typed(size_t index, ValueType type, std::string_view otherwise) const {
    constexpr size_t kLongestShown = 128;
    const Value* const value = inputs_[index].value();
    if (value == nullptr || value->type() == type) return value;
    const std::string_view label = value->label().substr(0, kLongestShown);
    throw ExpressionError("WRONGTYPE k" + std::to_string(index + 1) + " ('" +
                          std::string(label.substr(0, label.find('\0'))) + "') is " +
                          std::string(noun_for(value->type())) + ", and " + std::string(otherwise));
  }

  static void require_sets(std::span<const SetView> sets) {
    if (std::ranges::any_of(sets, is_string)) refuse_string();
  }

  // As SINTER does.
  [[noreturn]] static void refuse_string() {
    throw ExpressionError("WRONGTYPE Operation against a key holding the wrong kind of value");
  }

  ExpressionScanner words_;
  std::span<const SetView> inputs_;
  const RoomCheck* check_room_ = nullptr;
  size_t keys_ = 0;
  std::vector<const Value*> bitmaps_;
};

}  // namespace

Expression parse_expression(std::string_view text, std::span<const SetView> inputs,
                            const RoomCheck& check_room) {
  return Parser("the expression", text, inputs).whole_expression(check_room);
}

std::span<const SetView> parse_range(std::string_view text, std::span<const SetView> inputs) {
  return Parser("the range", text, inputs).whole_range();
}

SortedSetView parse_scored_key(std::string_view text, std::span<const SetView> inputs) {
  return Parser("the key of the scores", text, inputs).whole_scored_key();
}

}  // namespace venn
