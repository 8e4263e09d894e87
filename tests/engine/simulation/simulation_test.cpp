// Interleaves many clients, scripts, time, eviction, CLIENT PAUSE, saves and a replica with its
// readers at every pause. A write is applied to a sequential model when its reply appears, and must
// have the reply that the model gives. A read must have a reply that the model gave at some moment
// while it was under way.

#include <cstdlib>
#include <deque>
#include <memory>

#include <gtest/gtest.h>

#include "engine/simulation/actor.h"
#include "support/in_process_link.h"

namespace venn::test::simulation {
namespace {

// Time moves in steps of this length, and deadlines fall halfway through one.
constexpr int64_t kEpochMilliseconds = 100'000;

Config simulated_config() {
  Config config = without_saves();
  config.appendonly = true;
  config.maxmemory = kGibibyte;
  config.maxmemory_policy = EvictionPolicy::kAllKeysLru;
  config.repl_timeout = INT32_MAX;
  return config;
}

class Simulation final : ChangeFeed::Listener {
 public:
  Simulation(TestServer& server, uint64_t seed, Coverage& coverage)
      : Listener(server.engine.keyspace.shared().feed),
        server_(server),
        random_(seed + 1000),
        coverage_(coverage) {
    listen(kEvicted);
    model_.on_change = [this](const Key& key) { note_changed(key); };
    for (size_t i = 0; i < actors_.size(); ++i) replace_actor(i);
    server_.use_tiny_slices();
    replica_.use_tiny_slices();
    Client{replica_}("REPLICAOF primary.invalid 6379");
  }

  void run(int steps) {
    for (int begun = 0; begun < steps || is_anyone_busy();) {
      const size_t index = random_.below(actors_.size());
      if (actors_.at(index)->replies_due == 0 && begun < steps && random_.below(2) == 0) {
        ++begun;
        begin(*actors_.at(index));
      } else if (random_.below(16) == 0) {
        disturb(index);
      } else if (engine_.scheduler.has_turns() && random_.below(2) == 0) {
        engine_.timer.begin_slice();
        engine_.scheduler.run_turn();
      }
      if (random_.below(4) == 0) sweep_strings();
      collect();
      coverage_.waits += engine_.scheduler.waiting() > 0 ? 1 : 0;
      ASSERT_FALSE(is_deadlocked());
      if (testing::Test::HasFailure()) return;
    }
    check_the_end();
  }

 private:
  bool is_anyone_busy() const {
    return std::ranges::any_of(actors_, [](const auto& actor) { return actor->replies_due > 0; });
  }

  bool is_deadlocked() const {
    // Heavy transactions may be waiting for a tick, at which a save gets its chance.
    const bool awaits_tick =
        engine_.locks.is_keyspace_awaited() && !engine_.locks.is_keyspace_locked(LockMode::kFrozen);
    return engine_.scheduler.waiting() > 0 && !engine_.scheduler.has_turns() && !awaits_tick &&
           !engine_.availability.is_paused();
  }

  void replace_actor(size_t index) {
    actors_.at(index) = std::make_unique<Actor>(server_, random_, index < 5 ? 0 : 1);
  }

  void begin(Actor& actor) {
    const auto epochs = static_cast<int64_t>(random_.below(2));
    actor.step =
        actor.workload.next(now_ + (epochs * kEpochMilliseconds) + (kEpochMilliseconds / 2));
    actor.instant = now_;
    actor.replies_due = std::ranges::count(actor.step.requests, '\n') + 1;
    actor.possible_replies.clear();
    note_possible_reply(actor);
    actor.client->send(actor.step.requests);
  }

  // So that the numbers of strings are used again while paused jobs hold their versions of sets.
  void sweep_strings() {
    Dictionary& dictionary = server_.world.dictionary();
    const size_t before = dictionary.size();
    while (dictionary.sweep_some()) {
    }
    const auto has_job = [](const auto& actor) { return actor->client->session.has_job(); };
    if (std::ranges::any_of(actors_, has_job))
      coverage_.strings_freed_under_jobs += before - dictionary.size();
  }

  void disturb(size_t index) {
    switch (random_.below(16)) {
      case 0:
      case 7:
      case 8:
        pass_an_epoch();
        break;
      case 1:
        evict_one();
        break;
      case 2:
        disconnect(index);
        break;
      case 6:
        for (size_t each = 0; each < actors_.size(); ++each) {
          if (actors_.at(each)->client->session.has_job()) disconnect(each);
        }
        break;
      case 3:
        server_.config.slice_microseconds = random_.below(4) == 0 ? 4 : 1;
        break;
      case 4:
        engine_.persistence.request_rewrite();
        break;
      case 5:
        if (random_.below(4) == 0) reconnect_replica();
        break;
      case 9:
        toggle_pause();
        break;
      default:
        engine_.tick();
        if (engine_.housekeeping.has_work()) engine_.housekeeping.run_slice();
        if (link_) link_->carry();
        replica_.engine.run_slice();
        check_replica_reads();
        run_replica_reader();
    }
  }

  // The real command would wait for a transaction that writes, and keep this actor waiting.
  void toggle_pause() {
    if (engine_.availability.is_paused()) {
      Client{server_}.send("CLIENT UNPAUSE");
      engine_.tick();
    } else if (random_.below(2) == 0 && !engine_.locks.is_keyspace_locked(LockMode::kExclusive)) {
      Client{server_}.send("CLIENT PAUSE 1000000000000 WRITE");
      ++coverage_.pauses;
    }
  }

  // The replica may be at any point of the history, but a transaction there sees just one.
  void run_replica_reader() {
    for (const Answer& answer : replica_reader_.receive()) {
      if (answer.type != '*') continue;
      ++coverage_.replica_transactions;
      Members listed;
      for (const Answer& member : answer.items.at(1).items) listed.insert(member.text);
      EXPECT_EQ(brief(listed.size()), brief(answer.items.at(0)));
      EXPECT_EQ(brief_list(listed), brief(answer.items.at(2)));
    }
    if (replica_reader_.session.is_suspended()) return;
    const std::string key = " key" + std::to_string(random_.below(6));
    replica_reader_.send("MULTI\nSCARD" + key + "\nSMEMBERS" + key + "\nSUNION" + key + key +
                         "\nEXEC");
  }

  void pass_an_epoch() {
    now_ += kEpochMilliseconds;
    server_.world.clock.advance_milliseconds(kEpochMilliseconds);
    replica_.world.clock.advance_milliseconds(kEpochMilliseconds);
    for (const auto& actor : actors_) {
      if (!actor->has_begun_transaction()) actor->instant = now_;
    }
    on_model_changed();
    check_replica_reads();
  }

  Model::Entry live_part(const Value* value) const {
    Model::Entry live;
    const SetView set(value);
    set.for_each([&](std::string_view member) {
      const int64_t deadline = set.deadline_of(member).value_or(0);
      if (deadline > now_) live.members.emplace(member);
      if (deadline > now_ && deadline != kForever) live.member_deadlines.emplace(member, deadline);
    });
    return live;
  }

  // However far behind it is, a replica shows just that part of its data which is not due.
  void check_replica_reads() {
    replica_.engine.timer.begin_slice();
    const Moment moment{replica_.engine.timer.now(), Overdue::kHide};
    DatabaseHandle database(replica_.engine.keyspace[0], moment);
    database.stored().keys().scan(0, SIZE_MAX, [&](const Value& value) {
      if (!database.has_due_members(value) || database.is_overdue(value)) return;
      ++coverage_.reads_past_due_members;
      const SetView shown = database.read_set(value.label());
      const Model::Entry expected = live_part(&value);
      EXPECT_EQ(shown.size(), expected.members.size());
      for (const std::string& member : expected.members)
        ASSERT_EQ(shown.deadline_of(member), expected.deadline_of(member));
    });
  }

  void evict_one() {
    const KeyspaceStats& stats = engine_.keyspace.shared().stats;
    server_.world.memory.measure = [&, before = stats.evicted] {
      return stats.evicted == before ? size_t{2 * kGibibyte} : 1;
    };
    do {
      engine_.evictor.make_room();
    } while (engine_.evictor.is_behind());
    server_.world.memory.measure = [] { return size_t{1}; };
  }

  void on_change(const Change& eviction) override {
    model_.erase({eviction.database.index(), std::string(eviction.key)});
    on_model_changed();
  }

  // Its command never happened, unless it is a transaction that has begun.
  void disconnect(size_t index) {
    Actor& actor = *actors_.at(index);
    coverage_.departures_in_mid_job += actor.client->session.has_job() ? 1 : 0;
    model_.now = actor.instant;
    if (actor.has_begun_transaction()) actor.step.run(model_, nullptr);
    replace_actor(index);
    on_model_changed();
  }

  void reconnect_replica() {
    link_.reset();
    link_.emplace(server_, replica_);
  }

  void collect() {
    for (const auto& actor : actors_) {
      coverage_.paused_transactions += actor->has_begun_transaction() ? 1 : 0;
      for (const Answer& answer : actor->client->receive()) {
        if (actor->replies_due == 1) finish(*actor, answer);
        if (--actor->replies_due == 0) on_model_changed();
      }
    }
  }

  void finish(Actor& actor, const Answer& answer) {
    const Step& step = actor.step;
    SCOPED_TRACE(step.requests.substr(0, 60));
    if (step.kind == Kind::kRead) {
      EXPECT_TRUE(actor.possible_replies.contains(brief(answer))) << brief(answer);
      return;
    }
    model_.now = actor.instant;
    bool is_aborted = false;
    if (step.kind == Kind::kTransaction) {
      is_aborted = std::exchange(actor.has_seen_change, false);
      actor.watched.clear();
      coverage_.aborted_transactions += is_aborted ? 1 : 0;
    }
    EXPECT_EQ(brief(answer), is_aborted ? "*-1" : step.run(model_, &answer));
    if (step.kind == Kind::kWatch) actor.watched.emplace(actor.database, *step.names.begin());
    if (step.kind == Kind::kSave) check_snapshot();
  }

  void note_changed(const Key& key) {
    for (const auto& actor : actors_) {
      if (actor->has_job_on(key)) {
        coverage_.writes_under_writing_jobs += actor->is_in(Kind::kWrite) ? 1 : 0;
        coverage_.writes_under_reading_jobs += actor->is_in(Kind::kRead) ? 1 : 0;
      }
      if (actor->watched.contains(key) && !actor->has_begun_transaction())
        actor->has_seen_change = true;
    }
  }

  void note_possible_reply(Actor& actor) {
    if (!actor.is_in(Kind::kRead)) return;
    actor.possible_replies.insert(actor.step.run(model_, nullptr));
    if (!actor.step.is_script) return;
    // It does not wait for the transaction that keeps a key from expiring.
    Model expired = model_;
    expired.on_change = [](const Key&) {};
    expired.now = now_;
    expired.erase_if([&](const Key&, const Model::Entry& entry) {
      return entry.deadline.value_or(INT64_MAX) < now_;
    });
    expired.expire_members([](const Key&) { return false; });
    actor.possible_replies.insert(actor.step.run(expired, nullptr));
  }

  void on_model_changed() {
    const auto is_held = [&](const Key& key) {
      return std::ranges::any_of(actors_, [&](const auto& actor) {
        return actor->has_begun_transaction() && actor->has_job_on(key);
      });
    };
    model_.erase_if([&](const Key& key, const Model::Entry& entry) {
      return entry.deadline.value_or(INT64_MAX) < now_ && !is_held(key);
    });
    model_.now = now_;
    model_.expire_members(is_held);
    for (const auto& actor : actors_) note_possible_reply(*actor);
  }

  void expect_model_in(Keyspace& keyspace) const {
    size_t live = 0;
    for (const Database& database : keyspace) {
      database.keys().scan(0, SIZE_MAX, [&](const Value& value) {
        const Model::Entry found = live_part(&value);
        if (database.deadline(value).value_or(INT64_MAX) < now_ || found.members.empty()) return;
        ++live;
        const Model::Entry& expected = model_.at({database.index(), std::string(value.label())});
        EXPECT_EQ(brief_list(found.members), brief_list(expected.members)) << value.label();
        EXPECT_TRUE(found.member_deadlines == expected.member_deadlines) << value.label();
        EXPECT_EQ(database.deadline(value), expected.deadline) << value.label();
      });
    }
    EXPECT_EQ(live, model_.entries().size());
  }

  void check_snapshot() {
    ++coverage_.saves;
    const std::string name = server_.config.dbfilename;
    TestServer restarted(without_saves(), {{name, server_.files.contents(name)}});
    expect_model_in(restarted.engine.keyspace);
  }

  void check_the_end() {
    if (engine_.availability.is_paused()) toggle_pause();
    if (!link_) reconnect_replica();
    link_->settle();  // NOLINT(bugprone-unchecked-optional-access): just made
    TestServer replayed(simulated_config(), server_.files.image());
    for (TestServer* each : {&server_, &replica_, &replayed})
      expect_model_in(each->engine.keyspace);

    const SharedState& shared = engine_.keyspace.shared();
    EXPECT_TRUE(shared.locks.is_empty());
    EXPECT_EQ(engine_.budget.working(), 0);
    coverage_.expired += shared.stats.expired;
    coverage_.expired_members += shared.stats.expired_members;
    coverage_.evicted += shared.stats.evicted;
  }

  TestServer& server_;
  Engine& engine_ = server_.engine;
  Random random_;
  Coverage& coverage_;
  int64_t now_ = server_.world.clock.unix_milliseconds();
  Model model_;
  std::array<std::unique_ptr<Actor>, 7> actors_;
  TestServer replica_{simulated_config(), {}, 99};
  Client replica_reader_{replica_};
  std::optional<InProcessLink> link_;
};

TEST(Simulation, EveryHistoryIsASerialOneAndEveryCopyReachesItsEnd) {
  const char* wanted = std::getenv("VENN_SIMULATIONS");  // NOLINT(concurrency-mt-unsafe)
  const uint64_t seeds = wanted == nullptr ? 20 : std::stoull(wanted);
  Coverage seen;
  for (uint64_t seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    TestServer server(simulated_config(), {}, seed);
    Simulation(server, seed, seen).run(600);
    Client{server}("FLUSHALL");
    server.pass_milliseconds(Engine::kTickMilliseconds);
    while (server.engine.keyspace.shared().reclaimer.step()) {
    }
    EXPECT_EQ(server.world.dictionary().size(), 0);
  }
  EXPECT_GT(seen.waits, 100);
  EXPECT_GT(seen.paused_transactions, 100);
  EXPECT_GT(seen.writes_under_writing_jobs, 50);
  EXPECT_GT(seen.writes_under_reading_jobs, 50);
  EXPECT_GT(seen.aborted_transactions, 5);
  EXPECT_GT(seen.departures_in_mid_job, 5);
  EXPECT_GT(seen.saves, 5);
  EXPECT_GT(seen.pauses, 20);
  EXPECT_GT(seen.replica_transactions, 50);
  EXPECT_GT(seen.expired, 5);
  EXPECT_GT(seen.expired_members, 5000);
  EXPECT_GT(seen.reads_past_due_members, 10);
  EXPECT_GT(seen.evicted, 5);
  EXPECT_GT(seen.strings_freed_under_jobs, 5000);
}

}  // namespace
}  // namespace venn::test::simulation
