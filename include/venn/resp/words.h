#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace venn {

// Splits a line as redis-cli does, and appends the words. Double quotes take C escapes and \xHH;
// single quotes take only \'. Escapes are undone in place, so the words are views into the line.
// False if a quote is left open, or is closed in the middle of a word.
bool split_words(std::span<char> line, std::vector<std::string_view>& words);

}  // namespace venn
