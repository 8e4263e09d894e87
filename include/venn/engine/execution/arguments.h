#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "venn/core/text.h"
#include "venn/engine/execution/errors.h"

namespace venn {

inline int64_t to_integer(std::string_view text, std::string_view error = errors::kNotInteger) {
  const auto number = parse_integer(text);
  if (!number) throw CommandError(error);
  return *number;
}

// A cursor over a command's arguments. Reading past the end is a syntax error.
class Arguments {
 public:
  explicit Arguments(Texts unread) : unread_(unread) {}

  bool empty() const { return unread_.empty(); }
  size_t size() const { return unread_.size(); }

  std::string_view next() { return take(1)[0]; }
  Texts rest() { return take(size()); }
  Texts take(size_t count) {
    if (count > size()) refuse();
    const Texts taken = unread_.first(count);
    unread_ = unread_.subspan(count);
    return taken;
  }

  int64_t integer(std::string_view error = errors::kNotInteger) {
    return to_integer(next(), error);
  }
  int64_t integer_in(int64_t least, int64_t most, std::string_view error) {
    const int64_t number = integer(error);
    if (number < least || number > most) throw CommandError(error);
    return number;
  }
  size_t count(int64_t least, std::string_view error) {
    return static_cast<size_t>(integer_in(least, INT64_MAX, error));
  }

  // Consumes the next argument if it is this word, in any letter case.
  bool accept(std::string_view word) {
    if (empty() || !is_word(unread_[0], word)) return false;
    unread_ = unread_.subspan(1);
    return true;
  }
  void expect(std::string_view word) {
    if (!accept(word)) refuse();
  }
  void expect_end() const {
    if (!empty()) refuse();
  }

 private:
  // Out of line, so that what calls it is small enough to inline.
  [[noreturn, gnu::noinline]] static void refuse() { throw CommandError(errors::kSyntax); }

  Texts unread_;
};

// A request that outlives the read buffer.
class OwnedRequest {
 public:
  explicit OwnedRequest(Texts request) {
    size_t size = 0;
    for (const std::string_view word : request) size += word.size();
    bytes_.reserve(size);
    for (const std::string_view word : request) {
      words_.emplace_back(bytes_.data() + bytes_.size(), word.size());
      bytes_.insert(bytes_.end(), word.begin(), word.end());
    }
  }
  OwnedRequest(OwnedRequest&&) = default;

  Texts words() const { return words_; }
  size_t memory_usage() const {
    return sizeof(*this) + bytes_.size() + (words_.size() * sizeof(std::string_view));
  }

 private:
  std::vector<char> bytes_;
  std::vector<std::string_view> words_;
};

}  // namespace venn
