#include "storage/node.h"

namespace venn::test {
namespace {

TEST(Snapshots, ABackgroundSaveHoldsItsInstant) {
  Node node;
  node.add("s", "a");
  node.persistence.start_save();
  node.add("s", "b");
  EXPECT_TRUE(node.persistence.is_busy());
  EXPECT_THAT(error_of([&] { node.persistence.save(); }), HasSubstr("already in progress"));
  node.pass(3000);
  const PersistenceStatus status = node.persistence.status();
  EXPECT_FALSE(status.saving);
  EXPECT_EQ(status.changes_since_save, 1);
  EXPECT_EQ(status.last_save_seconds, 3);
  EXPECT_EQ(status.last_save_time, node.world.clock.unix_seconds());
  EXPECT_EQ(node.after_restart(), (Contents{{"0/s", {"a"}}}));
}

TEST(Snapshots, ASavePointNeedsBothTimeAndChanges) {
  Node node;
  node.config.save = {{10, 2}};
  node.add("s", "a");
  node.pass(10'000);
  EXPECT_EQ(node.persistence.status().saves, 0);
  node.add("s", "b");
  node.pass(1);
  EXPECT_EQ(node.persistence.status().saves, 1);
  node.run({{"SADD", "s", "c"}, {"SADD", "s", "d"}});
  node.pass(9999);
  EXPECT_EQ(node.persistence.status().saves, 1);
  node.pass(1);
  EXPECT_EQ(node.persistence.status().saves, 2);
}

TEST(Snapshots, AFullDiskRefusesWritesUntilItRecovers) {
  Node node;
  node.add("s", "a");
  node.persistence.save();
  const Image before = node.disk.image();
  node.add("s", "b");
  node.disk.room = 10;
  node.persistence.start_save();
  node.pass(1);
  EXPECT_THAT(node.persistence.write_refusal(), StartsWith("MISCONF"));
  EXPECT_THAT(node.world.log.text, HasSubstr("No space left"));
  EXPECT_THAT(error_of([&] { node.persistence.shut_down(true); }), HasSubstr(kDump));
  EXPECT_EQ(node.disk.image(), before);

  node.config.stop_writes_on_bgsave_error = false;
  EXPECT_THAT(node.persistence.write_refusal(), IsEmpty());
  node.config.stop_writes_on_bgsave_error = true;

  node.disk.room = UINT64_MAX;
  node.pass(kForkRetryMilliseconds);
  EXPECT_THAT(node.persistence.write_refusal(), IsEmpty());
  EXPECT_EQ(node.after_restart(), node.contents());
}

TEST(Snapshots, AFailedForkIsAFailedSave) {
  Node node;
  node.background.fails_to_fork = true;
  EXPECT_THAT(error_of([&] { node.persistence.start_save(); }), HasSubstr("Cannot fork"));
  EXPECT_FALSE(node.persistence.status().last_save_ok);
  EXPECT_FALSE(node.persistence.is_busy());
  EXPECT_THAT(node.disk.image(), IsEmpty());
}

TEST(Snapshots, SavesAndRewritesTakeTurns) {
  Node node(with_log());
  node.load().persistence.start_save();
  EXPECT_FALSE(node.persistence.request_rewrite());
  EXPECT_TRUE(node.persistence.status().rewrite_scheduled);
  node.persistence.schedule_save();
  node.pass(1);
  node.pass(1);
  EXPECT_EQ(node.persistence.status().rewrites, 1);
  EXPECT_EQ(node.persistence.status().saves, 1);
  node.pass(1);
  EXPECT_EQ(node.persistence.status().saves, 2);
}

TEST(Snapshots, OnlyAbandonedTemporaryFilesAreRemovedAtStart) {
  Node node({}, {{"temp-venn-1", "abandoned"}, {"temp-venn-2", "in use"}, {"temp-3.rdb", "other"}});
  const auto lock = node.disk.open_locked("temp-venn-2");
  node.load();
  EXPECT_EQ(node.disk.list("."), (Words{"temp-3.rdb", "temp-venn-2"}));
}

TEST(Replicas, AnImportReplacesTheDataAndRestartsTheLog) {
  Node primary;
  primary.add("new", "a");
  const auto snapshot = primary.exported();
  EXPECT_THAT(primary.disk.image(), IsEmpty());

  Node replica(with_log());
  replica.load().add("old", "a");
  const Contents old = replica.contents();
  EXPECT_EQ(replica.persistence.import_snapshot(*snapshot, {}), 3);
  EXPECT_EQ(replica.contents(), primary.contents());
  replica.add("new", "b");
  EXPECT_EQ(replica.after_restart(), old) << "new effects must not follow the old base";
  replica.pass(1);
  EXPECT_EQ(replica.after_restart(), (Contents{{"0/new", {"a", "b"}}}));
}

TEST(Replicas, ADamagedImportChangesNothing) {
  Node primary;
  primary.add("new", "a");
  const auto snapshot = primary.exported();
  snapshot->truncate(snapshot->size() - 1);
  Node replica;
  replica.add("old", "a");
  EXPECT_THROW(replica.persistence.import_snapshot(*snapshot, {}), StorageError);
  EXPECT_EQ(replica.contents(), (Contents{{"0/old", {"a"}}}));
}

}  // namespace
}  // namespace venn::test
