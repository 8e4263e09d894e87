#include "venn/core/strings/text_shape.h"

#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"
#include "core/strings/spellings.h"

namespace venn::test {
namespace {

Names examples_of(Spelling spelling) {
  Names examples;
  for (size_t i = 0; i < 64; ++i) examples.push_back(spelled(spelling, 100'000 + i));
  return examples;
}

// Nothing if it does not fit.
std::optional<std::string> round_trip(const TextShape& shape, const std::string& text) {
  TextBuffer buffer;
  if (!shape.pack(text, buffer.data())) return {};
  // No more than the record, so that a sanitizer sees any read past it.
  const std::vector<char> record(buffer.data(), buffer.data() + shape.record_size());
  shape.unpack(record.data(), buffer.data());
  return std::string(buffer.data(), shape.length());
}

TEST(TextShape, KeepsOnlyWhatVaries) {
  using enum Spelling;
  for (const auto& [spelling, bytes] : {std::pair(kCounter, 4U),
                                        {kUuid, 16},
                                        {kCapitalUuid, 16},
                                        {kKeyedUuid, 16},
                                        {kAddress, 4},
                                        {kDigest, 24},
                                        {kCookie, 22}}) {
    const Names examples = examples_of(spelling);
    const auto shape = TextShape::common_to(views_of(examples));
    EXPECT_EQ(shape.record_size(), bytes) << examples[0];
    const std::string later = spelled(spelling, 987'654);
    EXPECT_EQ(round_trip(shape, later), later);
  }
}

TEST(TextShape, AnyOtherByteAnywhereIsKeptOrRefused) {
  for (size_t spelling = 0; spelling + 1 < kSpellings; ++spelling) {
    const Names examples = examples_of(static_cast<Spelling>(spelling));
    const auto shape = TextShape::common_to(views_of(examples));
    for (size_t at = 0; at < shape.length(); ++at) {
      std::string text = examples[0];
      TextBuffer record;
      ASSERT_TRUE(shape.pack(text, record.data()));
      for (int byte = 0; byte < 256; ++byte) {
        text[at] = static_cast<char>(byte);
        ASSERT_EQ(round_trip(shape, text).value_or(text), text);
        ASSERT_EQ(shape.spells(record.data(), text), text == examples[0]);
      }
    }
  }
}

TEST(TextShape, FitsItsExamplesWhateverTheSizesOfTheirParts) {
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    const size_t body = 1 + random.below(round % 2 == 0 ? 12 : 120);
    const std::string prefix = hex_digits(random, random.below(21), "0123456789aAgG:-");
    const std::string suffix = hex_digits(random, random.below(21), "0123456789aAgG:-");
    Names examples;
    for (const char* last : {"1", "f"})
      examples.push_back(
          std::string(prefix).append(hex_digits(random, body - 1)).append(last).append(suffix));
    const auto shape = TextShape::common_to(views_of(examples));
    ASSERT_LE(shape.record_size(), (body + 7) / 8 * 4);
    for (const std::string& text : examples) ASSERT_EQ(round_trip(shape, text), text);
  }
}

}  // namespace
}  // namespace venn::test
