#include "venn/core/subsequence.h"

#include <algorithm>
#include <string>

#include <gtest/gtest.h>

#include "venn/core/random.h"

namespace venn {
namespace {

size_t textbook_length(std::string_view first, std::string_view second) {
  std::vector<size_t> row(second.size() + 1);
  for (const char byte : first) {
    const std::vector<size_t> above = row;
    for (size_t j = 1; j <= second.size(); ++j)
      row[j] = byte == second[j - 1] ? above[j - 1] + 1 : std::max(above[j], row[j - 1]);
  }
  return row.back();
}

TEST(Subsequence, FindsRunsFromTheEnd) {
  const std::vector<CommonRun> expected = {{4, 5, 4}, {2, 0, 2}};
  EXPECT_EQ(longest_common_subsequence("ohmytext", "mynewtext"), expected);
}

TEST(Subsequence, IsCommonAndAsLongAsTheTextbooksMethodFinds) {
  Random random(1);
  const auto random_text = [&] {
    std::string text(random.below(200), 0);
    const uint64_t letters = 1 + random.below(20);
    for (char& c : text) c = static_cast<char>(255 - random.below(letters));
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    const std::string first = random_text();
    const std::string second = random_text();
    size_t length = 0;
    CommonRun later{first.size(), second.size(), 0};
    for (const CommonRun& run : longest_common_subsequence(first, second)) {
      ASSERT_EQ(first.substr(run.in_first, run.size), second.substr(run.in_second, run.size));
      ASSERT_LE(run.in_first + run.size, later.in_first);
      ASSERT_LE(run.in_second + run.size, later.in_second);
      length += run.size;
      later = run;
    }
    ASSERT_EQ(length, textbook_length(first, second));
  }
}

}  // namespace
}  // namespace venn
