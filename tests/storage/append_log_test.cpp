#include "storage/node.h"

namespace venn::test {
namespace {

using enum FakeFileSystem::Survives;

void append_text(Node& node, const std::string& text, size_t database = 0) {
  node.run({Words{"APPEND", "text", text}}, database);
}

TEST(AppendLog, ABatchCostsOneSyncUnderAlways) {
  Node node(with_log());
  const int syncs = node.load().disk.syncs;
  std::string effects;
  encode_request(effects, {"APPEND", "k", "a"});
  for (const size_t database : {0U, 2U, 2U}) node.persistence.append(database, effects);
  EXPECT_TRUE(node.persistence.needs_flush());
  EXPECT_TRUE(node.persistence.flush());
  EXPECT_FALSE(node.persistence.needs_flush());
  node.pass(5000);
  EXPECT_EQ(node.disk.syncs, syncs + 1);
  EXPECT_EQ(node.after_restart(kNothing), (Contents{{"0/k", {"=a"}}, {"2/k", {"=aa"}}}));
}

TEST(AppendLog, UnderEverysecOnlyTheThreadSyncs) {
  Node node(with_log(SyncPolicy::kEverySecond));
  const int syncs = node.load().disk.syncs;
  node.background.hold_thread();
  for (int second = 0; second < 3; ++second) {
    append_text(node, "a");
    node.pass(1000);
  }
  EXPECT_EQ(node.disk.syncs, syncs);
  EXPECT_EQ(node.after_restart(), node.contents());
  node.background.release_thread();
  EXPECT_EQ(node.after_restart(kNothing), node.contents());
}

TEST(AppendLog, UnderNoOnlyShuttingDownSyncs) {
  Node node(with_log(SyncPolicy::kNever));
  node.load().add("s", "a");
  node.pass(60'000);
  EXPECT_THAT(node.after_restart(kNothing), IsEmpty());
  node.persistence.shut_down(false);
  EXPECT_EQ(node.after_restart(kNothing), node.contents());
}

TEST(AppendLog, ARewriteKeepsEachEffectOnce) {
  Node node(with_log(SyncPolicy::kEverySecond));
  append_text(node.load(), "before ", 5);
  node.background.holds_child = true;
  EXPECT_TRUE(node.persistence.request_rewrite());
  append_text(node, "requested ", 5);
  node.pass(1);
  for (int i = 0; i < 8; ++i) node.add("big", std::to_string(i) + std::string(600'000, 'x'), 5);
  EXPECT_GT(node.persistence.status().buffered, 4'800'000);

  node.background.holds_child = false;
  node.background.hold_thread();
  for (int i = 0; i < 5; ++i) {
    node.pass(1);
    append_text(node, "catching up ", 5);
  }
  EXPECT_TRUE(node.persistence.status().rewriting) << "it must wait for the thread's sync";
  node.background.release_thread();
  node.pass(1);
  append_text(node, "after", 5);
  EXPECT_EQ(node.persistence.status().rewrites, 1);
  EXPECT_EQ(node.persistence.status().log_size, node.disk.contents(kLog).size());
  EXPECT_EQ(node.disk.list("."), Words{kLog});
  EXPECT_TRUE(node.after_restart() == node.contents());
}

TEST(AppendLog, GrowthStartsARewrite) {
  Node node(with_log());
  node.config.auto_aof_rewrite_min_size = 1000;
  node.load();
  for (int i = 0; i < 100; ++i) {
    node.add("s", "same");
    node.pass(1);
    ASSERT_LT(node.persistence.status().log_size, 1000);
  }
  EXPECT_THAT(node.persistence.status().rewrites, testing::AllOf(testing::Gt(2), testing::Lt(10)));
}

TEST(AppendLog, ATornTailIsCutAtAnyByte) {
  Node node(with_log());
  node.load().add("s", "kept");
  const std::string kept = node.disk.contents(kLog);
  node.run({{"SADD", "s", "lost"}, {"SADD", "t", "lost"}});
  const std::string whole = node.disk.contents(kLog);
  for (size_t size = kept.size() + 1; size < whole.size(); ++size) {
    for (const size_t zeros : {0U, 5000U}) {
      Node next(with_log(), {{kLog, whole.substr(0, size) + std::string(zeros, '\0')}});
      ASSERT_EQ(next.load().contents(), (Contents{{"0/s", {"kept"}}}));
      ASSERT_THAT(next.world.log.text, HasSubstr("torn"));
      ASSERT_EQ(next.disk.contents(kLog), kept);
    }
  }
}

TEST(AppendLog, DamageAtAnyByteStopsTheStartAndLeavesTheFile) {
  Node node(with_log());
  node.add("base", "a");
  node.load().add("s", "a");
  node.add("s", "b");
  const std::string good = node.disk.contents(kLog);
  for (size_t at = 0; at < good.size(); ++at) {
    std::string bad = good;
    bad[at] = static_cast<char>(~bad[at]);
    Node next(with_log(), {{kLog, bad}});
    ASSERT_THAT(error_of([&] { next.load(); }), AllOf(HasSubstr(kLog), HasSubstr("offset"))) << at;
    ASSERT_EQ(next.disk.image(), (Image{{kLog, bad}}));
  }
}

TEST(AppendLog, ACommandThatCannotBeReplayedIsPlaced) {
  Node node(with_log());
  const size_t offset = node.load().disk.contents(kLog).size();
  node.persistence.append(0, "*1\r\n$4\r\nNOPE\r\n");
  node.persistence.flush();
  EXPECT_THAT(load_error(with_log(), node.disk.image()),
              HasSubstr("offset " + std::to_string(offset) + ": unknown command NOPE"));
}

TEST(AppendLog, AFullDiskRefusesWritesUntilItRecovers) {
  Node node(with_log());
  append_text(node.load(), "a");
  node.disk.room = 20;
  EXPECT_FALSE(node.run({Words{"APPEND", "text", "b"}}));
  EXPECT_FALSE(node.run({Words{"APPEND", "text", "c"}}));
  node.pass(1000);
  EXPECT_THAT(node.persistence.write_refusal(), AllOf(StartsWith("MISCONF"), HasSubstr("space")));
  EXPECT_FALSE(node.persistence.status().last_write_ok);
  EXPECT_EQ(node.after_restart(), (Contents{{"0/text", {"=a"}}}));

  node.disk.room = UINT64_MAX;
  node.pass(1000);
  EXPECT_THAT(node.persistence.write_refusal(), IsEmpty());
  EXPECT_EQ(node.after_restart(kNothing), (Contents{{"0/text", {"=abc"}}}));
}

TEST(AppendLog, OnlyARewriteEndsAFailedSync) {
  for (const SyncPolicy policy : {SyncPolicy::kAlways, SyncPolicy::kEverySecond}) {
    Node node(with_log(policy));
    node.load().disk.fails_to_sync = true;
    EXPECT_EQ(node.add("s", "a"), policy == SyncPolicy::kEverySecond);
    for (int i = 0; i < 3; ++i) node.pass(1);
    EXPECT_THAT(node.persistence.write_refusal(), StartsWith("MISCONF"));
    EXPECT_THROW(node.persistence.shut_down(false), StorageError);

    node.disk.fails_to_sync = false;
    node.pass(kForkRetryMilliseconds);
    EXPECT_THAT(node.persistence.write_refusal(), IsEmpty());
    EXPECT_EQ(node.persistence.status().rewrites, 1);
    EXPECT_EQ(node.after_restart(kNothing), node.contents());
  }
}

TEST(AppendLog, AFailedRewriteLeavesTheOldLogWorking) {
  Node node(with_log());
  node.load().persistence.request_rewrite();
  node.disk.room = 20;
  node.pass(1);
  node.disk.room = UINT64_MAX;
  EXPECT_FALSE(node.persistence.status().last_rewrite_ok);
  EXPECT_TRUE(node.add("s", "a"));
  EXPECT_EQ(node.disk.list("."), Words{kLog});
  EXPECT_EQ(node.after_restart(), node.contents());
}

TEST(AppendLog, ASecondServerCannotUseIt) {
  Node node(with_log());
  node.load().persistence.request_rewrite();
  node.pass(1);
  const auto start_second = [&](const Config& config, bool turns_on) {
    Persistence second(config, node.keyspace, node.disk, node.background, node.world.log);
    turns_on ? second.apply_config() : second.load([](Texts) {});
  };
  EXPECT_THAT(error_of([&] { start_second(with_log(), false); }), HasSubstr("another server"));
  EXPECT_THAT(error_of([&] { start_second(with_log(), true); }), HasSubstr("not this server's"));
  EXPECT_NO_THROW(start_second({}, false));
}

TEST(SwitchingModes, TheLogStartsFromASnapshot) {
  Node plain;
  plain.add("s", "a");
  plain.persistence.save();
  Node logged(with_log(), plain.disk.image());
  logged.load().add("s", "b");
  EXPECT_EQ(logged.after_restart(kNothing), (Contents{{"0/s", {"a", "b"}}}));
}

TEST(SwitchingModes, TurningOnIsFinishedByATickOrByShuttingDown) {
  for (const bool shuts_down : {false, true}) {
    Node node;
    append_text(node, "a");
    node.set_appendonly(true);
    append_text(node, "b");
    shuts_down ? node.persistence.shut_down(false) : node.pass(1);
    EXPECT_EQ(node.after_restart(kNothing), (Contents{{"0/text", {"=ab"}}}));
  }
}

TEST(SwitchingModes, ALogIsNeverIgnored) {
  Node node(with_log());
  node.load().add("s", "a");
  EXPECT_THAT(load_error({}, node.disk.image()), AllOf(HasSubstr(kLog), HasSubstr("appendonly")));
}

TEST(SwitchingModes, TurningOffHandsOverToASnapshot) {
  Node node(with_log());
  node.config.save.clear();
  node.load().add("s", "a");
  node.set_appendonly(false);
  node.add("s", "b");
  EXPECT_EQ(node.disk.list("."), Words{kLog});
  node.pass(1);
  EXPECT_EQ(node.disk.list("."), Words{kDump});
  EXPECT_EQ(Node(with_log(), node.disk.image(kNothing)).load().contents(), node.contents());
}

TEST(SwitchingModes, ASaveFromBeforeTurningOffDoesNotRemoveTheLog) {
  Node node(with_log());
  node.load().persistence.start_save();
  node.add("s", "a");
  node.set_appendonly(false);
  node.pass(1);
  EXPECT_EQ(Node(with_log(), node.disk.image()).load().contents(), node.contents());
}

TEST(SwitchingModes, TheLogFollowsItsFolder) {
  Node node(with_log());
  node.load().add("s", "a");
  node.config.dir = "elsewhere";
  node.pass(1);
  node.add("s", "b");
  EXPECT_EQ(node.after_restart(), node.contents());
}

}  // namespace
}  // namespace venn::test
