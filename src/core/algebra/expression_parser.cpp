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

class Parser {
 public:
  Parser(std::string_view text, std::span<const SetView> inputs) : text_(text), inputs_(inputs) {}

  Expression parse() {
    Expression whole = chain(0);
    if (at_ < text_.size())
      fail(peek() == ')' ? "')' without '('" : "expected an operator: & | - ^");
    return whole;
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
    if (to_lower(peek()) == 'k') return input();
    if (peek() != '(') fail("expected a key such as k1, or '('");
    if (nesting == kMaxExpressionNesting)
      fail("parentheses nest deeper than " + std::to_string(kMaxExpressionNesting));
    ++at_;
    Expression inner = chain(nesting + 1);
    if (peek() != ')') fail("expected an operator or ')'");
    ++at_;
    return inner;
  }

  Expression input() {
    size_t end = at_ + 1;
    while (end < text_.size() && is_digit(text_[end])) ++end;
    const int64_t number = parse_integer(text_.substr(at_ + 1, end - at_ - 1)).value_or(0);
    if (number < 1 || number > std::ssize(inputs_))
      fail("keys are named by position, from k1 to k" + std::to_string(inputs_.size()));
    at_ = end;
    return Expression(inputs_[static_cast<size_t>(number - 1)]);
  }

  // Skips spaces. A NUL stands for the end.
  char peek() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw ExpressionError("syntax error at position " + std::to_string(at_ + 1) +
                          " of the expression: " + cause);
  }

  std::string_view text_;
  std::span<const SetView> inputs_;
  size_t at_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, std::span<const SetView> inputs) {
  if (text.size() > kMaxExpressionLength) {
    throw ExpressionError("the expression is longer than " + std::to_string(kMaxExpressionLength) +
                          " bytes");
  }
  return Parser(text, inputs).parse();
}

}  // namespace venn
