#include "venn/core/glob.h"

#include <algorithm>
#include <optional>

namespace venn {
namespace {

// In either order. Bytes compare as unsigned, so that x86-64 and AArch64 agree.
bool is_between(char c, char one_end, char other_end) {
  const auto byte = [](char each) { return static_cast<unsigned char>(each); };
  return byte(c) >= std::min(byte(one_end), byte(other_end)) &&
         byte(c) <= std::max(byte(one_end), byte(other_end));
}

// `at` is just past the opening bracket. A class that is never closed ends with the pattern.
bool class_matches(std::string_view pattern, size_t& at, char c) {
  const bool negated = at < pattern.size() && pattern[at] == '^';
  if (negated) ++at;
  bool found = false;
  while (at < pattern.size()) {
    const char first = pattern[at++];
    if (first == ']') break;
    if (first == '\\' && at < pattern.size()) {
      found |= pattern[at++] == c;
    } else if (at + 1 < pattern.size() && pattern[at] == '-') {
      found |= is_between(c, first, pattern[at + 1]);
      at += 2;
    } else {
      found |= first == c;
    }
  }
  return found != negated;
}

// Consumes one element of the pattern, other than a star.
bool element_matches(std::string_view pattern, size_t& at, char c) {
  const char element = pattern[at++];
  if (element == '?') return true;
  if (element == '[') return class_matches(pattern, at, c);
  if (element == '\\' && at < pattern.size()) return pattern[at++] == c;
  return element == c;
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Only the latest star is ever retried: it can absorb whatever an earlier one could.
  std::optional<size_t> after_star;
  size_t star_text = 0;
  size_t at = 0;
  for (size_t matched = 0; matched < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_text = matched;
      if (at == pattern.size()) return true;
    } else if (at < pattern.size() && element_matches(pattern, at, text[matched])) {
      ++matched;
    } else if (after_star) {
      at = *after_star;
      matched = ++star_text;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace venn
