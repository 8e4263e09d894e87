#include "venn/core/set/hash/hash.h"

#include <map>

#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"
#include "venn/core/set/value_types.h"

namespace venn::test {
namespace {

// Every change goes to a hash and to a model.
struct MirroredHash {
  using Fields = std::map<std::string, std::pair<std::string, int64_t>>;

  MirroredHash clone() const { return {value->clone("copy"), fields}; }
  HashView view() const { return HashView(value.get()); }
  Hash edit() { return {value, default_context()}; }

  void change(const std::string& field, size_t action, Random& random) {
    const bool is_present = fields.contains(field);
    if (action == 0) {
      ASSERT_EQ(edit().remove(field), fields.erase(field) == 1);
    } else if (action == 1) {
      const int64_t deadline =
          random.below(4) == 0 ? kForever : 1 + static_cast<int64_t>(random.below(100));
      edit().set_deadlines(std::array{std::string_view(field)}, deadline);
      if (is_present) fields[field].second = deadline;
    } else {
      const std::string text(random.below(30), static_cast<char>(random.below(256)));
      const bool keeps = action == 2;
      ASSERT_EQ(edit().assign(field, text,
                              keeps ? Hash::OldDeadline::kKept : Hash::OldDeadline::kCleared),
                !is_present);
      fields[field] = {text, keeps && is_present ? fields[field].second : kForever};
    }
  }

  void expire(int64_t now) {
    size_t removed = 0;
    while (view().fields().has_due(now)) removed += edit().remove_due(now, 3).size();
    ASSERT_EQ(removed,
              std::erase_if(fields, [&](const auto& each) { return each.second.second <= now; }));
  }

  void expect_agreement() const {
    Fields scanned;
    const auto note = [&](std::string_view field, std::string_view text) {
      EXPECT_EQ(view().find(field), text);
      scanned[std::string(field)] = {std::string(text),
                                     view().fields().deadline_of(field).value_or(0)};
    };
    for (uint64_t cursor = 0; (cursor = view().scan(cursor, 100, note)) != 0;) {
    }
    ASSERT_EQ(view().size(), fields.size());
    ASSERT_TRUE(scanned == fields);
  }

  Value::Ptr value = Hash::make_empty("hash");
  Fields fields = {};
};

class HashesOfShape : public testing::TestWithParam<std::tuple<Shape, size_t>> {};

// The first number of fields stays within a listpack's limits.
INSTANTIATE_TEST_SUITE_P(, HashesOfShape,
                         testing::Combine(testing::ValuesIn(kShapes), testing::Values(20, 2000)));

TEST_P(HashesOfShape, EachCloneFollowsItsOwnModel) {
  const auto [shape, most] = GetParam();
  Random random(1);
  std::array<MirroredHash, 2> hashes;
  for (size_t round = 0; round < 80; ++round) {
    MirroredHash& hash = hashes.at(random.below(hashes.size()));
    const size_t action = random.below(7);
    if (action == 5) {
      hash = hashes.at(random.below(hashes.size())).clone();
      hash.edit().compact();
      sweep();
    } else if (action == 6) {
      hash.expire(static_cast<int64_t>(random.below(100)));
    } else {
      const size_t first = random.below(most);
      for (const std::string& field : members_between(shape, first, first + random.below(most)))
        hash.change(field, action, random);
    }
    if (round % 4 == 0) hashes.at(round / 4 % 2).expect_agreement();
  }
}

TEST(Hash, ItsMemoryFollowsItsLongValues) {
  MirroredHash hash;
  hash.edit().assign("long", std::string(100'000, 'x'));
  hash.edit().assign("short", "x");
  EXPECT_GT(hash.value->memory_usage(), 100'000);
  hash.edit().assign("long", std::string(1000, 'x'));
  EXPECT_LT(hash.value->memory_usage(), 3000);
  hash.edit().remove("long");
  EXPECT_LT(hash.value->memory_usage(), 1000);
}

}  // namespace
}  // namespace venn::test
