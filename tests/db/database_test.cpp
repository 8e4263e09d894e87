#include <gtest/gtest.h>

#include "support/world.h"
#include "venn/db/eviction.h"
#include "venn/db/prefetch.h"
#include "venn/db/snapshot.h"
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
  static void put(DatabaseHandle home, std::string_view key, Deadline deadline = {}) {
    home.put(Value::make(key, Encoding::kString, "text"), deadline);
  }
  bool add(std::string_view key, std::string_view member) {
    return db.add_members(key, {&member, 1}) != 0;
  }
  bool remove(std::string_view key, std::string_view member) {
    return db.remove_members(key, {&member, 1}) != 0;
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
  Moment moment{world.clock.unix_milliseconds()};
  DatabaseHandle db{keyspace[0], moment};
  DatabaseHandle second{keyspace[1], moment};
  LockTable::Owner locker;
  Drops drops{shared.feed};
  Dropped& dropped = drops;
};

// Among so many keys, some pairs have hashes that start alike.
TEST_F(Data, TheSweepFindsEverySetWithDeadlinesAsOthersLoseTheirs) {
  constexpr int kKeys = 80'000;
  const std::string_view member = "m";
  for (int i = 0; i < kKeys; ++i) {
    add(std::to_string(i), member);
    db.set_member_deadlines(std::to_string(i), {&member, 1}, moment.now + 10);
  }
  for (int i = 0; i < kKeys; i += 2)
    db.set_member_deadlines(std::to_string(i), {&member, 1}, kForever);
  moment.now += 20;
  while (db.sweep_members(32)) {
  }
  EXPECT_EQ(db.stored().size(), kKeys / 2);
  EXPECT_FALSE(db.stored().has_deadlines());
}

TEST_F(Data, ASetExistsOnlyWhileItHasMembers) {
  EXPECT_FALSE(remove("s", "a"));
  EXPECT_EQ(db.stored().size(), 0);
  EXPECT_TRUE(add("s", "a"));
  EXPECT_FALSE(add("s", "a"));
  db.set_deadline("s", moment.now + 10);
  EXPECT_TRUE(remove("s", "a"));
  EXPECT_EQ(db.stored().size() + db.stored().deadlines().size(), 0);
  EXPECT_EQ(shared.changes, 3);

  put(db, "s");
  db.put(Set::make_empty("s"));
  EXPECT_EQ(db.stored().size(), 0);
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
  EXPECT_EQ(db.stored().size(), 1);
}

TEST_F(Data, CountsKeysByEncoding) {
  const auto counts = [&] {
    using enum Encoding;
    return std::array{db.stored().counts().with(ValueType::kString, kString),
                      db.stored().counts().with(ValueType::kSet, kIntset),
                      db.stored().counts().with(ValueType::kSet, kListpack),
                      db.stored().counts().with(ValueType::kSet, kHashtable)};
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
  db.stored().clear();
  EXPECT_EQ(counts(), Counts{});
}

TEST_F(Data, OnlyAReadCountsAsUse) {
  put(db, "k");
  moment.now += 6000;
  EXPECT_EQ(UsageRules::idle_milliseconds(*db.peek("k"), moment.now), 6000);
  EXPECT_EQ(UsageRules::idle_milliseconds(*db.read("k"), moment.now), 0);
  EXPECT_EQ(db.read("absent"), nullptr);
  EXPECT_EQ(std::pair(shared.stats.hits, shared.stats.misses), std::pair(1UL, 1UL));
  db.set_stamp("k", UsageRules::stamp_for_idle(8000, moment.now));
  EXPECT_EQ(UsageRules::idle_milliseconds(*db.peek("k"), moment.now), 8000);
}

TEST_F(Data, AClockThatStepsBackMakesNoKeyLookOld) {
  put(db, "k");
  moment.now -= 3'600'000;
  EXPECT_EQ(UsageRules::idle_milliseconds(*db.peek("k"), moment.now), 0);
}

TEST_F(Data, AnIdleTimeTooLongToKeepStaysTheLongest) {
  put(db, "k");
  db.set_stamp("k", UsageRules::stamp_for_idle(INT64_MAX, moment.now));
  EXPECT_GT(UsageRules::idle_milliseconds(*db.peek("k"), moment.now), int64_t{365} * 86'400'000);
}

TEST_F(Data, AKeyExpiresOnAccessJustAfterItsDeadline) {
  put(db, "k", moment.now + 10);
  moment.now += 10;
  EXPECT_NE(db.read("k"), nullptr);
  ++moment.now;
  EXPECT_TRUE(add("k", "a"));
  EXPECT_EQ(db.deadline(*db.peek("k")), std::nullopt);
  EXPECT_EQ(dropped, Dropped{"0:k"});
  EXPECT_EQ(shared.stats.expired, 1);
}

TEST_F(Data, ADeadlineOutlastsEditsButNotReplacement) {
  add("s", "1");
  db.set_deadline("s", moment.now + 10);
  put(db, "other", moment.now + 30);
  add_many("s", 200);
  EXPECT_EQ(db.deadline(*db.peek("s")), moment.now + 10);
  EXPECT_EQ(db.stored().deadlines().average(), moment.now + 20);
  put(db, "s");
  EXPECT_EQ(db.deadline(*db.peek("s")), std::nullopt);
  db.set_deadline("other", {});
  EXPECT_EQ(db.stored().deadlines().size(), 0);
}

TEST_F(Data, AnOverdueKeyIsKeptInReplayHiddenOnAReplicaAndSparedWhileFrozen) {
  put(db, "k", moment.now - 1);
  moment.overdue = Overdue::kKeep;
  EXPECT_NE(db.peek("k"), nullptr);
  moment.overdue = Overdue::kHide;
  EXPECT_EQ(db.peek("k"), nullptr);
  moment.overdue = Overdue::kDelete;
  shared.locks.lock(locker, Keys{"k"}, LockMode::kFrozen);
  db.expire_some(10);
  EXPECT_EQ(db.peek("k"), nullptr);
  EXPECT_NE(DatabaseHandle(keyspace[0], {moment.now - 1}).peek("k"), nullptr);
  shared.locks.release(locker);
  db.expire_some(10);
  EXPECT_EQ(dropped, Dropped{"0:k"});
}

TEST_F(Data, SweepsExpireEveryDueKeyInBoundedStepsAndThenRest) {
  for (int i = 0; i < 5000; ++i) put(db, std::to_string(i), moment.now + (i % 2 == 0 ? 10 : 20));
  EXPECT_FALSE(db.expire_some(50));
  for (const size_t left : {2500U, 0U}) {
    moment.now += 11;
    for (size_t before = db.stored().size(); db.expire_some(50); before = db.stored().size())
      ASSERT_LE(before - db.stored().size(), 100);
    EXPECT_EQ(db.stored().size(), left);
  }
  EXPECT_EQ(dropped.size(), 5000);
}

TEST_F(Data, ASweepFindsADeadlineThatWasSetBehindIt) {
  for (int i = 0; i < 200; ++i) put(db, std::to_string(i), moment.now + (i == 0 ? -1 : 1000));
  db.expire_some(150);
  for (int i = 1; i < 200; ++i) db.set_deadline(std::to_string(i), moment.now + 1);
  while (db.expire_some(150)) {
  }
  moment.now += 2;
  while (db.expire_some(150)) {
  }
  EXPECT_EQ(db.stored().size(), 0);
}

TEST_F(Data, AWatchSeesEveryChangeAndNothingElse) {
  WatchedKeys watched(shared);
  watched.watch(db.stored(), "k");
  uint64_t seen = watched.version(db.stored(), "k");
  const auto after = [&](auto action) {
    action();
    return std::exchange(seen, watched.version(db.stored(), "k")) !=
           watched.version(db.stored(), "k");
  };
  EXPECT_FALSE(after([&] { db.stored().clear(); }));
  EXPECT_FALSE(after([&] { db.erase("k"); }));
  EXPECT_FALSE(after([&] { put(second, "k"); }));
  EXPECT_TRUE(after([&] { add("k", "a"); }));
  EXPECT_FALSE(after([&] { add("k", "a"); }));
  EXPECT_FALSE(after([&] { db.set_deadline("k", {}); }));
  EXPECT_TRUE(after([&] { db.set_deadline("k", moment.now - 1); }));
  EXPECT_TRUE(after([&] { db.peek("k"); }));
  EXPECT_TRUE(after([&] { put(db, "k"); }));
  watched.watch(db.stored(), "k");
  watched.unwatch(db.stored(), "k");
  EXPECT_TRUE(after([&] { db.stored().clear(); }));
}

TEST_F(Data, AdoptsAKeyspaceThatWasLoadedAside) {
  put(db, "old");
  {
    Keyspace loaded(world.environment(), limits, 2);
    put({loaded[1], moment}, "new", moment.now + 10);
    keyspace.adopt(loaded);
  }
  EXPECT_EQ(db.stored().size(), 0);
  EXPECT_EQ(second.read_string("new"), "text");
  moment.now += 11;
  second.expire_some(10);
  EXPECT_EQ(dropped, Dropped{"1:new"});
}

TEST_F(Data, EvictionTakesTheBestVictimOfItsPolicyFromAnyDatabase) {
  const auto order_under = [&](EvictionPolicy policy) {
    keyspace.clear();
    dropped.clear();
    put(db, "oldest");
    moment.now += 1000;
    put(second, "late", moment.now + 9000);
    moment.now += 1000;
    put(db, "soon", moment.now + 1000);
    for (EvictionPool pool(keyspace); pool.evict_one(policy, 5, moment.now);) {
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
  shared.locks.lock(locker, Keys{"oldest"}, LockMode::kInUse);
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
  for (int i = 0; i < 5000; ++i) put(db, std::to_string(i), moment.now + 10);
  db.stored().clear();
  EXPECT_EQ(db.peek("other"), nullptr);
  EXPECT_GT(reclaim_all(), 15);
  EXPECT_EQ(shared.reclaimer.pending(), 0);
}

TEST_F(Data, OnlySoManySmallTablesAreFreedAtOnce) {
  for (int i = 0; i < 40; ++i) add_many(std::to_string(i), 1000);
  for (int i = 0; i < 40; ++i) db.erase(std::to_string(i));
  EXPECT_GT(shared.reclaimer.pending(), 20);
}

TEST_F(Data, ASnapshotOutlivesEveryChangeToItsKey) {
  const auto changes = std::to_array<std::function<void()>>({
      [&] { add("s", "new"); },
      [&] { put(db, "s"); },
      [&] { db.erase("s"); },
      [&] { db.take("s"); },
      [&] { db.stored().clear(); },
  });
  for (const int size : {10, 5000}) {
    for (const auto& change : changes) {
      db.erase("s");
      add_many("s", size);
      const Value& seen = *db.stored().find("s");
      const Snapshot snapshot(db, {"s"});
      change();
      reclaim_all();
      EXPECT_NE(db.stored().find("s"), &seen);
      EXPECT_EQ(SetView(&seen).size(), size);
    }
  }
}

TEST_F(Data, ASnapshotSharesALongStringUntilItIsWritten) {
  const std::string text(100'000, 'x');
  const auto overwrite = [](Value::Ptr& value, bool) { return (*value->data() = 'y') != 0; };
  for (const bool outlives_write : {true, false}) {
    db.put(Value::make("k", Encoding::kString, text), moment.now + 10);
    const std::string_view seen = db.peek("k")->payload();
    auto snapshot = std::make_unique<Snapshot>(db, Keys{"k", "k"});
    Value::Ptr renamed = db.take("k");
    Value::relabel(renamed, "a longer name");
    db.put(std::move(renamed));
    EXPECT_EQ(db.peek("a longer name")->payload().data(), seen.data());
    if (!outlives_write) snapshot.reset();
    db.edit_string("a longer name", overwrite);
    EXPECT_EQ(db.read_string("a longer name"), 'y' + text.substr(1));
    EXPECT_TRUE(!outlives_write || seen == text);
  }
}

TEST_F(Data, PrefetchingLeavesNoTrace) {
  const std::array<std::string_view, 2> members = {"m0", "1"};
  std::vector<Lookup> lookups;
  for (const char* key : {"absent", "overdue", "small", "large"}) {
    for (const std::string_view& member : members) lookups.push_back({key, &member});
    lookups.push_back({key, nullptr});
  }
  prefetch_lookups(db.stored(), lookups);
  put(db, "overdue", moment.now - 1);
  add_many("small", 2);
  add_many("large", 200);
  prefetch_lookups(db.stored(), lookups);
  EXPECT_EQ(db.stored().size(), 3);
  EXPECT_EQ(shared.stats.hits + shared.stats.misses, 0);
}

}  // namespace
}  // namespace venn::test
