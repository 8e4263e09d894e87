#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "venn/core/algebra/condition.h"

namespace venn {

inline constexpr size_t kMaxExpressionLength = 4096;

// It begins with a reply's code, and names the position, from 1, or the key of the wrong type.
class ExpressionError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads the words of an expression, passing over the spaces between them.
class ExpressionScanner {
 public:
  // `subject` is what errors call the text.
  ExpressionScanner(std::string_view subject, std::string_view text, size_t key_count);

  // Of the next word.
  size_t position();
  void return_to(size_t position) { at_ = position; }
  bool is_at_end() { return position() == text_.size(); }
  // A NUL stands for the end.
  char peek() { return is_at_end() ? '\0' : text_[at_]; }
  bool is_at(std::string_view mark) { return text_.substr(position()).starts_with(mark); }
  bool accept(std::string_view mark);

  bool is_at_key() { return to_lower(peek()) == 'k'; }
  // Returns its index.
  size_t key();
  // In lower case. Empty if no letter comes next.
  std::string name();
  // 0 if no digit comes next.
  size_t count();
  bool is_at_number();
  // A decimal number, or an infinity.
  double number();
  std::optional<Relation> relation();

  [[noreturn]] void fail(const std::string& cause) { fail_at(position(), cause); }
  [[noreturn]] void fail_at(size_t position, const std::string& cause) const;
  [[noreturn]] void fail_for_limit(const std::string& cause) const;

 private:
  std::string_view take_while(bool (*passes)(char));

  std::string_view subject_;
  std::string_view text_;
  size_t key_count_;
  size_t at_ = 0;
};

}  // namespace venn
