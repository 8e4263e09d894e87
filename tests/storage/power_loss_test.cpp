#include "storage/node.h"

namespace venn::test {
namespace {

// Takes a node through saves and rewrites. Each write adds a letter to two keys as one unit.
class History {
 public:
  explicit History(Node& node) : node_(node) {}

  void run() {
    write();
    node_.persistence.save();
    write();
    node_.persistence.start_save();
    step();
    for (int round = 0; round < 2; ++round) rewrite();
    node_.persistence.shut_down(true);
  }

  void write() {
    if (!node_.persistence.write_refusal().empty()) return;
    ++attempted_;
    if (node_.run({{"APPEND", "left", "x"}, {"APPEND", "right", "x"}}, 1))
      acknowledged_ = attempted_;
  }

  // After a power cut now, whatever else it spares.
  void expect_acknowledged_writes_survive() const {
    using enum FakeFileSystem::Survives;
    for (const auto survives : {kNothing, kNames, kHalfTheBytes, kZeroedBytes, kEverything}) {
      Contents found = node_.after_restart(survives);
      ASSERT_EQ(found["1/left"], found["1/right"]);
      const size_t writes = found["1/left"].empty() ? 0 : found["1/left"].begin()->size() - 1;
      ASSERT_GE(writes, acknowledged_);
      ASSERT_LE(writes, attempted_);
    }
  }

 private:
  void step() {
    write();
    node_.pass(1);
  }

  void rewrite() {
    node_.background.holds_child = true;
    node_.persistence.request_rewrite();
    step();
    node_.background.holds_child = false;
    node_.background.hold_thread();
    step();
    node_.background.release_thread();
    step();
    step();
  }

  Node& node_;
  size_t attempted_ = 0;
  size_t acknowledged_ = 0;
};

TEST(PowerLoss, AcknowledgedWritesSurviveACutAtEveryStep) {
  Node node(with_log());
  History history(node);
  int cuts = 0;
  node.disk.before_change = [&] {
    ++cuts;
    history.expect_acknowledged_writes_survive();
  };
  node.load();
  history.run();
  history.expect_acknowledged_writes_survive();
  EXPECT_EQ(node.persistence.status().rewrites, 2);
  EXPECT_GT(cuts, 50);
}

TEST(PowerLoss, AcknowledgedWritesSurviveAFaultAtEveryStep) {
  for (int faulty = 0, steps = 1; faulty < steps; ++faulty) {
    SCOPED_TRACE(faulty);
    Node node(with_log());
    History history(node);
    steps = 0;
    node.load().disk.before_change = [&] {
      if (steps++ == faulty) throw StorageError("Input/output error");
    };
    EXPECT_THAT(error_of([&] { history.run(); }),
                testing::AnyOf("no error", HasSubstr("Input/output error")));
    history.expect_acknowledged_writes_survive();

    for (int i = 0; i < 3; ++i) node.pass(kForkRetryMilliseconds);
    ASSERT_THAT(node.persistence.write_refusal(), IsEmpty());
    history.write();
    history.expect_acknowledged_writes_survive();
  }
}

TEST(PowerLoss, ASyncGoalIsNotMetByAnEarlierSync) {
  Node node(with_log(SyncPolicy::kNever));
  node.load().background.hold_thread();
  SyncGoal first;
  SyncGoal second;
  node.add("s", "a");
  EXPECT_FALSE(node.persistence.sync_towards(first));
  EXPECT_FALSE(node.persistence.sync_towards(first));
  node.background.release_thread();
  node.background.hold_thread();
  node.add("s", "b");
  EXPECT_FALSE(node.persistence.sync_towards(second));
  EXPECT_TRUE(node.persistence.sync_towards(first));
  EXPECT_FALSE(node.persistence.sync_towards(second));
  node.background.release_thread();
  EXPECT_TRUE(node.persistence.sync_towards(second));
  EXPECT_EQ(node.after_restart(FakeFileSystem::Survives::kNothing), node.contents());
}

TEST(PowerLoss, AMetSyncGoalSurvivesARewriteAndAFaultAtEveryStep) {
  for (int faulty = 0, steps = 1; faulty < steps; ++faulty) {
    SCOPED_TRACE(faulty);
    Node node(with_log(SyncPolicy::kNever));
    steps = 0;
    node.load().disk.before_change = [&] {
      if (steps++ == faulty) throw StorageError("Input/output error");
    };
    for (int round = 0; round < 4; ++round) {
      if (round == 1) node.persistence.request_rewrite();
      node.add("s", std::to_string(round));
      SyncGoal goal;
      for (int ticks = 0; !node.persistence.sync_towards(goal); ++ticks) {
        ASSERT_LT(ticks, 10);
        node.pass(kForkRetryMilliseconds);
      }
      ASSERT_EQ(node.after_restart(FakeFileSystem::Survives::kNothing), node.contents());
    }
  }
}

TEST(PowerLoss, ASaveLeavesTheOldSnapshotOrTheNew) {
  using enum FakeFileSystem::Survives;
  Node node;
  node.add("s", "old");
  node.persistence.save();
  const Contents old = node.contents();
  node.add("s", std::string(600'000, 'x'));
  node.disk.before_change = [&] {
    for (const auto survives : {kNothing, kNames, kHalfTheBytes, kZeroedBytes}) {
      const Contents found = node.after_restart(survives);
      ASSERT_TRUE(found == old || found == node.contents());
    }
  };
  node.persistence.save();
  EXPECT_TRUE(node.after_restart(kNothing) == node.contents());
}

}  // namespace
}  // namespace venn::test
