#include <gtest/gtest.h>

#include "support/world.h"
#include "venn/db/eviction.h"
#include "venn/db/prefetch.h"
#include "venn/db/watched_keys.h"

namespace venn::test {
namespace {

using Dropped = std::vector<std::string>;

struct Drops final : ChangeFeed::Listener, Dropped {
  explicit Drops(ChangeFeed& feed) : Listener(feed) { listen(kExpired | kEvicted); }
  void on_change(const Change& change) override {
    push_back(std::to_string(change.database.index()) + ':' + std::string(change.key));
  }
};

class Data : public testing::Test {
 protected:
  static void put(Database& home, std::string_view key, Deadline deadline = {}) {
    home.put(Value::make(key, Encoding::kString, "text"), deadline);
  }
  bool add(std::string_view key, std::string_view member) {
    return db.edit_set(key, [&](Set set) { return set.add(member); });
  }
  bool remove(std::string_view key, std::string_view member) {
    return db.edit_set(key, [&](Set set) { return set.remove(member); });
  }
  void add_many(std::string_view key, int count) {
    for (int i = 0; i < count; ++i) add(key, (i % 2 == 0 ? "m" : "") + std::to_string(i));
  }
  size_t reclaim_all() {
    size_t steps = 0;
    while (shared.reclaimer.step()) ++steps;
    return steps;
  }

  World world;
  SetLimits limits;
  Keyspace keyspace{world.environment(), limits, 2};
  SharedState& shared = keyspace.shared();
  Database& db = keyspace[0];
  Drops drops{shared.feed};
  Dropped& dropped = drops;
};

TEST_F(Data, ASetExistsOnlyWhileItHasMembers) {
  EXPECT_FALSE(remove("s", "a"));
  EXPECT_EQ(db.size(), 0);
  EXPECT_TRUE(add("s", "a"));
  EXPECT_FALSE(add("s", "a"));
  db.set_deadline("s", shared.now + 10);
  EXPECT_TRUE(remove("s", "a"));
  EXPECT_EQ(db.size() + db.deadlines().size(), 0);
  EXPECT_EQ(shared.changes, 3);

  put(db, "s");
  db.put(Set::make_empty("s"));
  EXPECT_EQ(db.size(), 0);
}

TEST_F(Data, TypesDoNotMix) {
  add("set", "a");
  put(db, "string");
  EXPECT_TRUE(db.read_set("set").contains("a"));
  EXPECT_TRUE(db.read_set("absent").empty());
  EXPECT_THROW(db.read_set("string"), WrongType);
  EXPECT_THROW(add("string", "a"), WrongType);
  EXPECT_THROW(db.read_string("set"), WrongType);
  EXPECT_THROW(db.edit_string("set", [](Value::Ptr&, bool) { return true; }), WrongType);
}

TEST_F(Data, AnEditThatThrowsLeavesItsValueInPlace) {
  put(db, "k");
  const auto grow_and_fail = [](Value::Ptr& value, bool) -> bool {
    Value::resize(value, 100'000);
    throw WrongType();
  };
  EXPECT_THROW(db.edit_string("k", grow_and_fail), WrongType);
  EXPECT_THROW(db.edit_string("new", grow_and_fail), WrongType);
  EXPECT_TRUE(db.read_string("k").value_or("").starts_with("text"));
  EXPECT_EQ(db.size(), 1);
}

TEST_F(Data, CountsKeysByEncoding) {
  const auto counts = [&] {
    using enum Encoding;
    return std::array{db.count(kString), db.count(kIntset), db.count(kListpack),
                      db.count(kHashtable)};
  };
  using Counts = std::array<size_t, 4>;
  add("a", "1");
  add("b", "1");
  add("b", "x");
  add_many("c", 200);
  EXPECT_EQ(counts(), (Counts{0, 1, 1, 1}));
  put(db, "c");
  remove("a", "1");
  EXPECT_EQ(counts(), (Counts{1, 0, 1, 0}));
  db.clear();
  EXPECT_EQ(counts(), Counts{});
}

TEST_F(Data, OnlyAReadCountsAsUse) {
  put(db, "k");
  shared.now += 5000;
  EXPECT_EQ(db.idle_milliseconds(*db.peek("k")), 5000);
  EXPECT_EQ(db.idle_milliseconds(*db.read("k")), 0);
  EXPECT_EQ(db.read("absent"), nullptr);
  EXPECT_EQ(std::pair(shared.stats.hits, shared.stats.misses), std::pair(1UL, 1UL));
  db.set_idle_milliseconds("k", 7000);
  EXPECT_EQ(db.idle_milliseconds(*db.peek("k")), 7000);
}

TEST_F(Data, AClockThatStepsBackMakesNoKeyLookOld) {
  put(db, "k");
  shared.now -= 3'600'000;
  EXPECT_EQ(db.idle_milliseconds(*db.peek("k")), 0);
}

TEST_F(Data, AnIdleTimeTooLongToKeepStaysTheLongest) {
  put(db, "k");
  db.set_idle_milliseconds("k", INT64_MAX);
  EXPECT_GT(db.idle_milliseconds(*db.peek("k")), int64_t{365} * 86'400'000);
}

TEST_F(Data, AKeyExpiresOnAccessJustAfterItsDeadline) {
  put(db, "k", shared.now + 10);
  shared.now += 10;
  EXPECT_NE(db.read("k"), nullptr);
  ++shared.now;
  EXPECT_TRUE(add("k", "a"));
  EXPECT_EQ(db.deadline(*db.peek("k")), std::nullopt);
  EXPECT_EQ(dropped, Dropped{"0:k"});
  EXPECT_EQ(shared.stats.expired, 1);
}

TEST_F(Data, ADeadlineOutlastsEditsButNotReplacement) {
  add("s", "1");
  db.set_deadline("s", shared.now + 10);
  put(db, "other", shared.now + 30);
  add_many("s", 200);
  EXPECT_EQ(db.deadline(*db.peek("s")), shared.now + 10);
  EXPECT_EQ(db.deadlines().average(), shared.now + 20);
  put(db, "s");
  EXPECT_EQ(db.deadline(*db.peek("s")), std::nullopt);
  db.set_deadline("other", {});
  EXPECT_EQ(db.deadlines().size(), 0);
}

TEST_F(Data, AnOverdueKeyIsKeptInReplayHiddenOnAReplicaAndSparedWhileHeld) {
  put(db, "k", shared.now - 1);
  shared.overdue = Overdue::kKeep;
  EXPECT_NE(db.peek("k"), nullptr);
  shared.overdue = Overdue::kHide;
  EXPECT_EQ(db.peek("k"), nullptr);
  shared.overdue = Overdue::kDelete;
  shared.held.add("k");
  db.expire_some(10);
  EXPECT_NE(db.peek("k"), nullptr);
  shared.held.remove("k");
  db.expire_some(10);
  EXPECT_EQ(dropped, Dropped{"0:k"});
}

TEST_F(Data, SweepsExpireEveryDueKeyInBoundedStepsAndThenRest) {
  for (int i = 0; i < 5000; ++i) put(db, std::to_string(i), shared.now + (i % 2 == 0 ? 10 : 20));
  EXPECT_FALSE(db.expire_some(50));
  for (const size_t left : {2500U, 0U}) {
    shared.now += 11;
    for (size_t before = db.size(); db.expire_some(50); before = db.size())
      ASSERT_LE(before - db.size(), 100);
    EXPECT_EQ(db.size(), left);
  }
  EXPECT_EQ(dropped.size(), 5000);
}

TEST_F(Data, ASweepFindsADeadlineThatWasSetBehindIt) {
  for (int i = 0; i < 200; ++i) put(db, std::to_string(i), shared.now + (i == 0 ? -1 : 1000));
  db.expire_some(150);
  for (int i = 1; i < 200; ++i) db.set_deadline(std::to_string(i), shared.now + 1);
  while (db.expire_some(150)) {
  }
  shared.now += 2;
  while (db.expire_some(150)) {
  }
  EXPECT_EQ(db.size(), 0);
}

TEST_F(Data, AWatchSeesEveryChangeAndNothingElse) {
  WatchedKeys watched(shared);
  watched.watch(db, "k");
  uint64_t seen = watched.version(db, "k");
  const auto after = [&](auto action) {
    action();
    return std::exchange(seen, watched.version(db, "k")) != watched.version(db, "k");
  };
  EXPECT_FALSE(after([&] { db.clear(); }));
  EXPECT_FALSE(after([&] { db.erase("k"); }));
  EXPECT_FALSE(after([&] { put(keyspace[1], "k"); }));
  EXPECT_TRUE(after([&] { add("k", "a"); }));
  EXPECT_FALSE(after([&] { add("k", "a"); }));
  EXPECT_FALSE(after([&] { db.set_deadline("k", {}); }));
  EXPECT_TRUE(after([&] { db.set_deadline("k", shared.now - 1); }));
  EXPECT_TRUE(after([&] { db.peek("k"); }));
  EXPECT_TRUE(after([&] { put(db, "k"); }));
  watched.watch(db, "k");
  watched.unwatch(db, "k");
  EXPECT_TRUE(after([&] { db.clear(); }));
}

TEST_F(Data, AdoptsAKeyspaceThatWasLoadedAside) {
  put(db, "old");
  {
    Keyspace loaded(world.environment(), limits, 2);
    put(loaded[1], "new", shared.now + 10);
    keyspace.adopt(loaded);
  }
  EXPECT_EQ(db.size(), 0);
  EXPECT_EQ(keyspace[1].read_string("new"), "text");
  shared.now += 11;
  keyspace[1].expire_some(10);
  EXPECT_EQ(dropped, Dropped{"1:new"});
}

TEST_F(Data, EvictionTakesTheBestVictimOfItsPolicyFromAnyDatabase) {
  const auto order_under = [&](EvictionPolicy policy) {
    keyspace.clear();
    dropped.clear();
    put(db, "oldest");
    shared.now += 1000;
    put(keyspace[1], "late", shared.now + 9000);
    shared.now += 1000;
    put(db, "soon", shared.now + 1000);
    for (Evictor evictor(keyspace); evictor.evict_one(policy, 5);) {
    }
    return dropped;
  };
  using enum EvictionPolicy;
  EXPECT_EQ(order_under(kNone), Dropped{});
  EXPECT_EQ(order_under(kAllKeysLru), (Dropped{"0:oldest", "1:late", "0:soon"}));
  EXPECT_EQ(order_under(kVolatileLru), (Dropped{"1:late", "0:soon"}));
  EXPECT_EQ(order_under(kVolatileTtl), (Dropped{"0:soon", "1:late"}));
  EXPECT_EQ(order_under(kAllKeysRandom).size(), 3);
  EXPECT_EQ(order_under(kVolatileRandom).size(), 2);
  EXPECT_NE(db.peek("oldest"), nullptr);
  shared.held.add("oldest");
  EXPECT_EQ(order_under(kAllKeysLru), (Dropped{"1:late", "0:soon"}));
}

TEST_F(Data, LargeValuesAndFlushedTablesAreFreedInSteps) {
  add_many("small", 200);
  db.erase("small");
  EXPECT_EQ(shared.reclaimer.pending(), 0);

  add_many("large", 10'000);
  put(db, "large");
  EXPECT_EQ(shared.reclaimer.pending(), 1);
  EXPECT_GT(reclaim_all(), 5);

  add_many("other", 10'000);
  for (int i = 0; i < 5000; ++i) put(db, std::to_string(i), shared.now + 10);
  db.clear();
  EXPECT_EQ(db.peek("other"), nullptr);
  EXPECT_GT(reclaim_all(), 15);
  EXPECT_EQ(shared.reclaimer.pending(), 0);
}

TEST_F(Data, OnlySoManySmallTablesAreFreedAtOnce) {
  for (int i = 0; i < 40; ++i) add_many(std::to_string(i), 1000);
  for (int i = 0; i < 40; ++i) db.erase(std::to_string(i));
  EXPECT_GT(shared.reclaimer.pending(), 20);
}

TEST_F(Data, APinnedValueOutlivesEveryChangeToItsKey) {
  const auto changes = std::to_array<std::function<void()>>({
      [&] { add("s", "new"); },
      [&] { put(db, "s"); },
      [&] { db.erase("s"); },
      [&] { db.take("s"); },
      [&] { db.clear(); },
  });
  for (const int size : {10, 5000}) {
    for (const auto& change : changes) {
      db.erase("s");
      add_many("s", size);
      const Value& pinned = *db.find("s");
      shared.reclaimer.pin(pinned);
      change();
      reclaim_all();
      EXPECT_NE(db.find("s"), &pinned);
      EXPECT_EQ(SetView(&pinned).size(), size);
      shared.reclaimer.unpin(pinned);
    }
  }
}

TEST_F(Data, PrefetchingLeavesNoTrace) {
  const std::array<std::string_view, 2> members = {"m0", "1"};
  std::vector<Lookup> lookups;
  for (const char* key : {"absent", "overdue", "small", "large"}) {
    for (const std::string_view& member : members) lookups.push_back({key, &member});
    lookups.push_back({key, nullptr});
  }
  prefetch_lookups(db, lookups);
  put(db, "overdue", shared.now - 1);
  add_many("small", 2);
  add_many("large", 200);
  prefetch_lookups(db, lookups);
  EXPECT_EQ(db.size(), 3);
  EXPECT_EQ(shared.stats.hits + shared.stats.misses, 0);
}

}  // namespace
}  // namespace venn::test
