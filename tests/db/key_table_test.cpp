#include "venn/db/key_table.h"

#include <map>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/world.h"

namespace venn::test {
namespace {

class Keys : public testing::Test {
 protected:
  static std::string name(size_t number) { return "key:" + std::to_string(number); }

  void insert(const std::string& key) {
    table.insert(table.hashed(key).hash, Value::make(key, Encoding::kString, key));
  }
  void insert_range(size_t first, size_t end) {
    for (; first < end; ++first) insert(name(first));
  }
  void take_range(size_t first, size_t end) {
    for (; first < end; ++first) ASSERT_NE(table.take(table.hashed(name(first))), nullptr);
  }

  World world;
  KeyTable table{world.hasher};
};

TEST_F(Keys, AreFoundWhetherTooManyOrTooFewWereExpected) {
  for (const size_t expected : {1500U, 600'000U}) {
    table.reserve(expected);
    EXPECT_EQ(table.find(table.hashed(name(0))), nullptr);
    insert_range(0, 5000);
    table.reserve(expected);
    size_t visited = 0;
    table.scan(0, SIZE_MAX, [&](const Value&) { ++visited; });
    EXPECT_EQ(visited, 5000);
    EXPECT_THAT(table.pick(world.random).label(), testing::StartsWith("key:"));
    take_range(0, 5000);
    EXPECT_EQ(table.size(), 0);
  }
}

TEST_F(Keys, FollowTheModelThroughGrowthAndShrinkage) {
  std::set<std::string> model;
  for (const uint64_t odds_of_insert : {9U, 0U, 9U}) {
    for (int round = 0; round < 15'000; ++round) {
      const std::string key = name(world.random.below(6000));
      const Value* found = table.find(table.hashed(key));
      ASSERT_EQ(found == nullptr ? "" : found->payload(), model.contains(key) ? key : "");
      ASSERT_EQ(KeyTable::value_at(table.locate(name(0)).slot), table.find(table.hashed(name(0))));
      if (world.random.below(10) >= odds_of_insert) {
        ASSERT_EQ(table.take(table.hashed(key)).get(), found);
        model.erase(key);
      } else if (model.insert(key).second) {
        insert(key);
      }
      ASSERT_EQ(table.size(), model.size());
    }
    std::multiset<std::string> scanned;
    uint64_t cursor = 0;
    do {
      cursor = table.scan(cursor, 10, [&](const Value& value) { scanned.emplace(value.label()); });
    } while (cursor != 0);
    EXPECT_TRUE(std::ranges::equal(scanned, model));
  }
}

TEST_F(Keys, ScanVisitsEveryLastingKeyThroughResizes) {
  insert_range(0, 500);
  std::set<std::string> seen;
  uint64_t cursor = 0;
  bool is_large = false;
  do {
    cursor = table.scan(cursor, 60, [&](const Value& value) { seen.emplace(value.label()); });
    std::exchange(is_large, !is_large) ? take_range(500, 5000) : insert_range(500, 5000);
  } while (cursor != 0);
  for (size_t number = 0; number < 500; ++number) EXPECT_TRUE(seen.contains(name(number)));
}

TEST_F(Keys, PickIsUniformAfterRemovals) {
  insert_range(0, 6000);
  table.pick(world.random);
  take_range(1500, 6000);
  std::map<const Value*, double> tally;
  for (int i = 0; i < 1500 * 30; ++i) ++tally[&table.pick(world.random)];
  double chi_square = 0;
  for (const auto& [value, count] : tally) chi_square += (count - 30) * (count - 30) / 30;
  EXPECT_EQ(tally.size(), 1500);
  EXPECT_NEAR(chi_square, 1499, 5 * 55);  // five standard deviations
}

TEST_F(Keys, ALoanPutsBackAValueThatMoved) {
  insert("");
  {
    KeyTable::Loan loan(*table.slot(table.hashed("")));
    Value::resize(loan.value, 100'000);
  }
  EXPECT_EQ(table.find(table.hashed(""))->payload().size(), 100'000);
}

}  // namespace
}  // namespace venn::test
