#include <gtest/gtest.h>

#include "core/strings/dictionary_model.h"
#include "core/strings/spellings.h"
#include "venn/core/set/set_loader.h"

namespace venn::test {
namespace {

Names spelled_between(Spelling spelling, size_t first, size_t end, size_t step = 1) {
  Names members;
  for (size_t i = first; i < end; i += step) members.push_back(spelled(spelling, i));
  return members;
}

class WithDictionary : public testing::Test {
 protected:
  Value::Ptr set_of(const Names& members) {
    Value::Ptr value = Set::make_empty("");
    Set(value, context).add_all(views_of(members));
    return value;
  }

  Dictionary dictionary{fixed_hasher()};
  SetLimits limits{0, 0, 0};
  SetContext context{fixed_hasher(), limits, dictionary};
};

TEST(Dictionary, FollowsTheModelAsStringsComeAndGoUnderCopies) {
  Random random(1);
  MirroredTables tables;
  for (size_t round = 1; round <= 500; ++round) {
    const size_t index = random.below(MirroredTables::kTables);
    const size_t first = 9000 + random.below(2000);
    Names members = spelled_between(static_cast<Spelling>(random.below(kSpellings)), first,
                                    first + (size_t{1} << random.below(12)), 1 + random.below(3));
    // A near miss of a shape that may have been learned.
    if (round % 3 == 0) members[0].back() = 'G';
    const size_t action = random.below(20);
    if (action == 0) tables.clear(index);
    if (action == 1) tables.copy(random.below(MirroredTables::kTables), index);
    if (action % 4 == 2) tables.dictionary.sweep_some();
    ASSERT_EQ(action < 11 ? tables.add(index, members) : tables.remove(index, members), "");
    if (round % 50 == 0) {
      ASSERT_EQ(tables.sweep_and_check(), "");
    }
  }
  for (size_t index = 0; index < MirroredTables::kTables; ++index) {
    tables.clear(index);
    EXPECT_EQ(tables.sweep_and_check(), "");
  }
}

TEST_F(WithDictionary, PacksEachSpellingAndGivesDenseNumbers) {
  using enum Spelling;
  constexpr size_t kSize = 40'000;
  for (const auto& [spelling, most_bytes] :
       {std::pair(kCounter, 17U), {kUuid, 29}, {kKeyedUuid, 29}, {kAddress, 17}, {kDigest, 37}}) {
    Value::Ptr set = set_of(spelled_between(spelling, 0, kSize));
    EXPECT_LT(dictionary.memory_usage(), most_bytes * kSize) << spelled(spelling, 1);
    EXPECT_TRUE(
        set->table().strings().numbers().visit_from(kSize + 1000, [](uint64_t) { return false; }));
    set.reset();
    sweep(dictionary);
  }
}

TEST_F(WithDictionary, PartsFamiliesOfOneLength) {
  Names members;
  for (size_t i = 100'000; i < 120'000; ++i)
    members.push_back((i % 2 == 0 ? "customer:of:shop:" : "item:in:the:shop:") + std::to_string(i));
  const Value::Ptr set = set_of(members);
  EXPECT_LT(dictionary.memory_usage(), 19 * members.size());
}

// Nothing here sweeps but the writes themselves, as in a long script.
TEST_F(WithDictionary, StaysLevelUnderChurnThoughOneIn500IsKept) {
  constexpr size_t kWindow = 20'000;
  for (const Spelling spelling : {Spelling::kCounter, Spelling::kUuid}) {
    Value::Ptr passing = Set::make_empty("");
    Value::Ptr kept = Set::make_empty("");
    size_t early = 0;
    for (size_t i = 0; i < 12 * kWindow; ++i) {
      Set(passing, context).add(spelled(spelling, i));
      if (i % 500 == 0) Set(kept, context).add(spelled(spelling, i));
      if (i >= kWindow) Set(passing, context).remove(spelled(spelling, i - kWindow));
      if (i == 2 * kWindow) early = dictionary.memory_usage();
    }
    EXPECT_LT(dictionary.memory_usage(), early * 5 / 4);
    EXPECT_TRUE(passing->table().strings().numbers().visit_from(2 * kWindow,
                                                                [](uint64_t) { return false; }));
    passing.reset();
    kept.reset();
    sweep(dictionary);
  }
}

TEST_F(WithDictionary, GivesMemoryBackThoughEveryPageKeepsAString) {
  Value::Ptr all = set_of(spelled_between(Spelling::kUuid, 0, 100'000));
  const Value::Ptr few = set_of(spelled_between(Spelling::kUuid, 0, 100'000, 50));
  const size_t full = dictionary.memory_usage();
  all.reset();
  sweep(dictionary);
  EXPECT_EQ(dictionary.size(), 2000);
  EXPECT_LT(dictionary.memory_usage(), full / 12);
}

TEST_F(WithDictionary, DividesItsMemoryAmongTheSetsThatShareIt) {
  const Value::Ptr own = set_of(spelled_between(Spelling::kUuid, 0, 20'000));
  const Names common = spelled_between(Spelling::kUuid, 20'000, 40'000);
  const std::array sharing = {set_of(common), set_of(common), set_of(common), set_of(common)};
  const auto half = static_cast<double>(dictionary.memory_usage()) / 2;
  EXPECT_NEAR(static_cast<double>(own->memory_usage()), half, half / 10);
  EXPECT_NEAR(static_cast<double>(sharing[0]->memory_usage()), half / 4, half / 40);
}

TEST_F(WithDictionary, RefusesAWholeWriteAtItsLimitAndRecovers) {
  Dictionary small(fixed_hasher(), 8);
  Value::Ptr value = Set::make_empty("");
  Set set(value, {fixed_hasher(), limits, small});
  for (size_t i = 0; i < 400; ++i) set.add(spelled(Spelling::kUuid, i));
  const Names more = {"a", "bb", "ccc"};
  EXPECT_THROW(set.add_all(views_of(more)), DictionaryFull);
  EXPECT_EQ(set.view().size(), 400);
  set.remove_all(views_of(spelled_between(Spelling::kUuid, 0, 200)));
  sweep(small);
  EXPECT_EQ(set.add_all(views_of(more)), 3);
}

TEST_F(WithDictionary, GivesBackTheRoomThatALoadAskedForInVain) {
  SetLoader loader(context);
  loader.start("", 10'000'000);
  for (const std::string& member : spelled_between(Spelling::kCounter, 0, 40'000))
    loader.add(member);
  loader.complete();
  const Value::Ptr set = loader.finish();
  EXPECT_TRUE(dictionary.is_sweep_behind());
  sweep(dictionary);
  EXPECT_LT(dictionary.memory_usage(), 17 * 40'000);
}

// Real hashes collide too seldom to be tested, so these are made up.
TEST_F(WithDictionary, TellsApartStringsWithOneHash) {
  StringTable table(dictionary);
  const Names members = spelled_between(Spelling::kCounter, 0, 400);
  for (size_t i = 0; i < members.size(); i += 2)
    ASSERT_TRUE(table.insert({UINT64_MAX, members[i]}));
  for (size_t i = 0; i < members.size(); ++i)
    EXPECT_EQ(table.find({UINT64_MAX, members[i]}).has_value(), i % 2 == 0);
}

TEST(HashIndex, FindsEachNumberThroughSplitsAndMerges) {
  constexpr uint32_t kSize = 1'200'000;
  // Each hash is shared by two numbers.
  const auto hash_of = [](uint32_t number) {
    return static_cast<uint32_t>(fixed_hasher()(Decimal(number / 2).text()));
  };
  HashIndex index;
  const auto has = [&](uint32_t wanted) {
    return index.find(hash_of(wanted), [&](uint32_t number) { return number == wanted; })
        .has_value();
  };
  for (uint32_t number = 0; number < kSize; ++number) index.insert(hash_of(number), number);
  EXPECT_LT(index.memory_usage(), 12 * kSize);
  for (uint32_t number = 0; number < kSize; ++number) {
    if (number % 101 != 0) index.erase(hash_of(number), number);
    if (number % 64 == 0) index.shrink_some();
  }
  while (index.shrink_some()) {
  }
  for (uint32_t number = 0; number < kSize; ++number) ASSERT_EQ(has(number), number % 101 == 0);
  EXPECT_LT(index.memory_usage(), kSize / 5);
}

}  // namespace
}  // namespace venn::test
