#include "venn/core/algebra/expression_parser.h"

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

class Parser {
 public:
  // `subject` is what errors call the text.
  Parser(std::string_view subject, std::string_view text, std::span<const SetView> inputs)
      : subject_(subject), text_(text), inputs_(inputs) {
    if (text.size() > kMaxExpressionLength) {
      throw ExpressionError(std::string(subject) + " is longer than " +
                            std::to_string(kMaxExpressionLength) + " bytes");
    }
  }

  Expression whole_expression() {
    Expression whole = chain(0);
    if (at_ < text_.size())
      fail(peek() == ')' ? "')' without '('" : "expected an operator: & | - ^");
    return whole;
  }

  std::span<const SetView> whole_range() {
    const std::span<const SetView> sets = range();
    peek();
    if (at_ < text_.size()) fail("expected a range such as k1..k9, and no more");
    return sets;
  }

 private:
  Expression chain(size_t nesting) {
    Expression first = operand(nesting);
    const auto op = operator_of(peek());
    if (!op) return first;
    std::vector<Expression> operands;
    operands.push_back(std::move(first));
    while (const auto next = operator_of(peek())) {
      if (next != op) fail("different operators need parentheses");
      ++at_;
      operands.push_back(operand(nesting));
    }
    return {*op, std::move(operands)};
  }

  Expression operand(size_t nesting) {
    if (is_at_key()) return input();
    if (peek() != '(') return call(nesting);
    open(nesting);
    Expression inner = chain(nesting + 1);
    if (!accept(")")) fail("expected an operator or ')'");
    return inner;
  }

  Expression input() {
    const size_t start = at_;
    const SetView set = inputs_[key()];
    if (is_at("..")) fail("a range must be a whole argument of any, all, atleast or exactly");
    count_keys(1, start);
    return Expression(set);
  }

  Expression call(size_t nesting) {
    const size_t start = at_;
    const std::string name = lowercase(take_while(is_letter));
    const bool has_count = name == "atleast" || name == "exactly";
    if (!has_count && name != "any" && name != "all") {
      fail_at(start, !name.empty() && peek() == '('
                         ? "the functions are any, all, atleast and exactly"
                         : "expected a key such as k1, or '('");
    }
    if (peek() != '(') fail("expected '(' after " + name);
    open(nesting);
    peek();
    const size_t count_start = at_;
    const size_t count = has_count ? leading_count() : 1;
    std::vector<Expression> operands = arguments(nesting + 1);
    if (count > operands.size())
      fail_at(count_start,
              "the count is more than the number of sets, " + std::to_string(operands.size()));
    const auto least = static_cast<uint32_t>(name == "all" ? operands.size() : count);
    return by_quorum({least, name == "exactly"}, std::move(operands));
  }

  size_t leading_count() {
    const size_t start = at_;
    const int64_t count = parse_integer(take_while(is_digit)).value_or(0);
    if (count < 1) fail_at(start, "expected a count, from 1 to the number of sets");
    if (!accept(",")) fail("expected ',' after the count");
    return static_cast<size_t>(count);
  }

  std::vector<Expression> arguments(size_t nesting) {
    std::vector<Expression> operands;
    do {
      if (!is_at_range()) {
        operands.push_back(chain(nesting));
        continue;
      }
      const size_t start = at_;
      const std::span<const SetView> sets = range();
      count_keys(sets.size(), start);
      for (const SetView set : sets) operands.emplace_back(set);
    } while (accept(","));
    if (!accept(")")) fail("expected ',' or ')'");
    return operands;
  }

  std::span<const SetView> range() {
    peek();
    const size_t start = at_;
    const size_t first = key();
    const size_t last = accept("..") ? key() : first;
    if (last < first) fail_at(start, "a range must not run backwards");
    return inputs_.subspan(first, last - first + 1);
  }

  // Returns its index.
  size_t key() {
    if (!is_at_key()) fail("expected a key such as k1");
    const size_t start = at_++;
    const int64_t number = parse_integer(take_while(is_digit)).value_or(0);
    if (number < 1 || number > std::ssize(inputs_))
      fail_at(start, "keys are named by position, from k1 to k" + std::to_string(inputs_.size()));
    return static_cast<size_t>(number - 1);
  }

  void open(size_t nesting) {
    if (nesting == kMaxExpressionNesting)
      fail("parentheses nest deeper than " + std::to_string(kMaxExpressionNesting));
    ++at_;
  }

  void count_keys(size_t count, size_t start) {
    keys_ += count;
    if (keys_ > kMaxExpressionKeys)
      fail_at(start, "keys are named more than " + std::to_string(kMaxExpressionKeys) + " times");
  }

  static bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
  bool is_at_key() { return to_lower(peek()) == 'k'; }

  bool is_at_range() {
    if (!is_at_key()) return false;
    const size_t start = at_;
    key();
    const bool is_range = is_at("..");
    at_ = start;
    return is_range;
  }

  // These three skip spaces. A NUL stands for the end.
  char peek() {
    take_while(is_space);
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool is_at(std::string_view mark) {
    peek();
    return text_.substr(at_).starts_with(mark);
  }
  bool accept(std::string_view mark) {
    if (!is_at(mark)) return false;
    at_ += mark.size();
    return true;
  }

  std::string_view take_while(bool (*passes)(char)) {
    const size_t start = at_;
    while (at_ < text_.size() && passes(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  [[noreturn]] void fail(const std::string& cause) const { fail_at(at_, cause); }
  [[noreturn]] void fail_at(size_t position, const std::string& cause) const {
    throw ExpressionError("syntax error at position " + std::to_string(position + 1) + " of " +
                          std::string(subject_) + ": " + cause);
  }

  std::string_view subject_;
  std::string_view text_;
  std::span<const SetView> inputs_;
  size_t at_ = 0;
  size_t keys_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, std::span<const SetView> inputs) {
  return Parser("the expression", text, inputs).whole_expression();
}

std::span<const SetView> parse_range(std::string_view text, std::span<const SetView> inputs) {
  return Parser("the range", text, inputs).whole_range();
}

}  // namespace venn
