#include "venn/core/algebra/expression_scanner.h"

#include <charconv>

namespace venn {

ExpressionScanner::ExpressionScanner(std::string_view subject, std::string_view text,
                                     size_t key_count)
    : subject_(subject), text_(text), key_count_(key_count) {
  if (text.size() > kMaxExpressionLength)
    fail_for_limit("it is longer than " + std::to_string(kMaxExpressionLength) + " bytes");
}

size_t ExpressionScanner::position() {
  take_while(is_space);
  return at_;
}

bool ExpressionScanner::accept(std::string_view mark) {
  if (!is_at(mark)) return false;
  at_ += mark.size();
  return true;
}

size_t ExpressionScanner::key() {
  if (!is_at_key()) fail("expected a key such as k1");
  const size_t start = at_++;
  const auto number = static_cast<size_t>(parse_integer(take_while(is_digit)).value_or(0));
  if (number < 1 || number > key_count_)
    fail_at(start, "keys are named by position, from k1 to k" + std::to_string(key_count_));
  return number - 1;
}

std::string ExpressionScanner::name() {
  position();
  return lowercase(take_while([](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }));
}

size_t ExpressionScanner::count() {
  position();
  return static_cast<size_t>(parse_integer(take_while(is_digit)).value_or(0));
}

bool ExpressionScanner::is_at_number() {
  const char next = peek();
  return is_digit(next) || next == '.' || next == '-' || next == '+' || to_lower(next) == 'i';
}

double ExpressionScanner::number() {
  const size_t start = position();
  const bool is_negative = accept("-");
  if (!is_negative) accept("+");
  double magnitude = 0;
  const bool is_unsigned = is_at_number() && !is_at("-");
  const auto [end, error] =
      std::from_chars(text_.data() + at_, text_.data() + text_.size(), magnitude);
  if (error == std::errc::result_out_of_range) fail_at(start, "the number is out of range");
  if (!is_unsigned || error != std::errc()) fail_at(start, "expected a number");
  at_ = static_cast<size_t>(end - text_.data());
  return is_negative ? -magnitude : magnitude;
}

std::optional<Relation> ExpressionScanner::relation() {
  if (is_at("==") || is_at("!=") || is_at("<>")) fail("the comparisons are < <= > >= =");
  if (accept("<=")) return Relation{.if_less = true, .if_equal = true};
  if (accept(">=")) return Relation{.if_equal = true, .if_greater = true};
  if (accept("<")) return Relation{.if_less = true};
  if (accept(">")) return Relation{.if_greater = true};
  if (accept("=")) return Relation{.if_equal = true};
  return {};
}

std::string_view ExpressionScanner::take_while(bool (*passes)(char)) {
  const size_t start = at_;
  while (at_ < text_.size() && passes(text_[at_])) ++at_;
  return text_.substr(start, at_ - start);
}

void ExpressionScanner::fail_at(size_t position, const std::string& cause) const {
  throw ExpressionError("ERR syntax error at position " + std::to_string(position + 1) + " of " +
                        std::string(subject_) + ": " + cause);
}

void ExpressionScanner::fail_for_limit(const std::string& cause) const {
  throw ExpressionError("ERR " + std::string(subject_) + " is over a limit: " + cause);
}

}  // namespace venn
