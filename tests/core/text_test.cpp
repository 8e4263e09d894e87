#include "venn/core/text.h"

#include <gtest/gtest.h>

#include "venn/core/bytes.h"
#include "venn/core/glob.h"
#include "venn/core/random.h"

namespace venn {
namespace {

TEST(Text, AnIntegerHasOneSpelling) {
  for (const int64_t number : {INT64_MIN, int64_t{-1}, int64_t{0}, int64_t{10}, INT64_MAX}) {
    EXPECT_EQ(Decimal(number).text(), std::to_string(number));
    EXPECT_EQ(parse_integer(std::to_string(number)), number);
  }
  for (const char* text : {"", "-", "+1", "01", "-0", "-01", " 1", "1 ", "1.0",
                           "9223372036854775808", "-9223372036854775809", "18446744073709551617"})
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
}

TEST(Text, CaseIsOfAsciiLettersOnly) {
  EXPECT_EQ(lowercase("@AZ[\xc9"), "@az[\xc9");
  EXPECT_EQ(uppercase("`az{\xe9"), "`AZ{\xe9");
  EXPECT_TRUE(is_word("LiMit", "limit"));
  EXPECT_FALSE(is_word("limits", "limit"));
}

TEST(Text, QuotingLeavesOnlyPrintableAscii) {
  EXPECT_EQ(quote({"a \"\\\r\n\0\x7f\xff", 9}), R"("a \"\\\r\n\x00\x7f\xff")");
}

TEST(Bytes, CopyAndCompareEveryByteAtEveryLength) {
  for (size_t size = 0; size < 20; ++size) {
    const std::string original = std::string("abcdefghijklmnopqrst").substr(0, size);
    std::string copy(size, '?');
    copy_bytes(copy.data(), original);
    ASSERT_EQ(copy, original);
    EXPECT_TRUE(same_bytes(copy, original));
    for (char& c : copy) {
      const char kept = std::exchange(c, '?');
      EXPECT_FALSE(same_bytes(copy, original));
      c = kept;
    }
  }
}

TEST(Glob, MatchesRedisPatterns) {
  struct Case {
    std::string_view pattern;
    std::string_view matching;
    std::string_view other;
  };
  for (const auto& [pattern, matching, other] : std::to_array<Case>({
           {"", "", "a"},
           {"h?llo", "hello", "hllo"},
           {"h*llo", "hllo", "hellos"},
           {"h[ae]llo", "hallo", "hillo"},
           {"h[^e]llo", "hallo", "hello"},
           {"[a-c]", "b", "B"},
           {"[c-a]", "b", "d"},
           {"[a-\xff]", "\x80", "A"},
           {"[\\]]", "]", "\\"},
           {"[*]", "*", "a"},
           {"[ab", "b", "[ab"},
           {"\\*", "*", "a"},
           {"a\\", "a\\", "a"},
       })) {
    EXPECT_TRUE(glob_matches(pattern, matching)) << pattern;
    EXPECT_FALSE(glob_matches(pattern, other)) << pattern;
  }
}

bool matches_by_backtracking(std::string_view pattern, std::string_view text) {
  if (pattern.empty()) return text.empty();
  const bool is_star = pattern[0] == '*';
  if (is_star && matches_by_backtracking(pattern.substr(1), text)) return true;
  return !text.empty() && (is_star || pattern[0] == '?' || pattern[0] == text[0]) &&
         matches_by_backtracking(pattern.substr(is_star ? 0 : 1), text.substr(1));
}

TEST(Glob, AgreesWithBacktracking) {
  Random random(1);
  const auto spell = [&](std::string_view letters) {
    std::string text(random.below(8), ' ');
    for (char& c : text) c = letters[random.below(letters.size())];
    return text;
  };
  for (int i = 0; i < 10'000; ++i) {
    const std::string pattern = spell("ab*?");
    const std::string text = spell("ab");
    ASSERT_EQ(glob_matches(pattern, text), matches_by_backtracking(pattern, text))
        << pattern << " on " << text;
  }
}

// Backtracking would never finish this.
TEST(Glob, IsNotExponential) {
  std::string pattern;
  for (int i = 0; i < 1000; ++i) pattern += "a*";
  EXPECT_FALSE(glob_matches(pattern + 'b', std::string(5000, 'a')));
}

}  // namespace
}  // namespace venn
