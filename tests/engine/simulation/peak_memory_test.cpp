// A seeded crowd of heavy commands, metered by the real allocator: on the server that takes them,
// on a replica with a crowd of its own, and in the replay of the log.
#include <deque>

#include <gtest/gtest.h>

#include "support/test_server.h"
#include "venn/platform/system.h"

namespace venn::test {
namespace {

// Without turns the crowd would need several times this, and so would the replay without freeing.
constexpr size_t kCeiling = 24 * kMebibyte;
constexpr int kMembers = 30'000;

class PeakMemory : public testing::TestWithParam<uint64_t> {
 protected:
  // A server that is made next counts the heap from here.
  World world() {
    World made(GetParam());
    made.memory.most = kCeiling;
    made.memory.measure = [this, before = meter.allocated()] {
      const size_t used = std::max(meter.allocated(), before) - before;
      peak = std::max(peak, used);
      return used;
    };
    peak = 0;
    return made;
  }

  std::string any_of(const std::vector<std::string>& requests) {
    return requests[random.below(requests.size())];
  }

  // `meanwhile` is called between slices.
  void run_crowd(TestServer& server, const std::vector<std::string>& requests,
                 const std::function<void()>& meanwhile) {
    std::deque<Client> crowd;
    server.config.slice_microseconds = 40;
    server.world.clock.tick = 1000;
    while (crowd.size() < 40) crowd.emplace_back(server).send(any_of(requests));
    while (server.engine.has_work()) {
      server.engine.run_slice();
      meanwhile();
    }
    for (Client& client : crowd) EXPECT_NE(client.receive().at(0).type, '-');
  }

  static std::string effect(std::string_view verb, std::string_view key, int first, int count) {
    std::string line = std::string(verb) + ' ' + std::string(key);
    for (int number = first; number < first + count; ++number)
      line += " user:" + std::to_string(number);
    return line;
  }

  const std::vector<std::string> reads = {
      "SORT a ALPHA LIMIT 20000 1", "SQUERYTOP k1|k2 2 a b BY k1..k2 LIMIT 1",
      "SQUERYFACETS k1^k2 2 a b BY k1..k2", "SQUERYDRAW k1|k2 2 a b COUNT 1"};
  AllocatorMeter meter;
  Random random{GetParam()};
  size_t peak = 0;
};

TEST_P(PeakMemory, StaysUnderTheCeilingLiveAndInTheReplay) {
  Config config = without_saves();
  config.appendonly = true;
  TestServer live(config, {}, world());
  Client writer(live);
  writer(effect("SADD", "a", 0, kMembers) + '\n' + effect("SADD", "b", kMembers / 2, kMembers));
  std::vector<std::string> requests = reads;
  requests.insert(requests.end(), 4, "SUNIONSTORE d a b");
  int writes = 0;
  run_crowd(live, requests, [&] {
    if (writer.session.is_suspended() || writes == 40) return;
    writer.send(effect(writes++ % 2 == 0 ? "SADD" : "SREM", "a", 2 * kMembers, 1000));
  });
  for (int store = 0; store < 60; ++store) writer("SUNIONSTORE d a b");
  EXPECT_LT(peak, kCeiling);
  EXPECT_EQ(live.engine.budget.working(), 0);

  const FakeFileSystem::Image image = live.files.image();
  TestServer replayed(config, image, world());
  EXPECT_EQ(Client(replayed)("SCARD d"), ":45000");
  EXPECT_LT(peak, kCeiling / 2);
}

TEST_P(PeakMemory, StaysUnderTheCeilingOnAReplica) {
  TestServer replica(without_saves(), {}, world());
  Client{replica}("REPLICAOF primary.invalid 6379");
  Client stream(replica, Role::kPrimary);
  stream(effect("SADD", "a", 0, kMembers) + '\n' + effect("SADD", "b", kMembers / 2, kMembers));
  int stores = 0;
  run_crowd(replica, reads, [&] {
    if (!stream.session.is_suspended() && ++stores <= 30) stream.send("SUNIONSTORE d a b");
  });
  EXPECT_EQ(Client(replica)("SCARD d"), ":45000");
  EXPECT_LT(peak, kCeiling);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PeakMemory, testing::Values(1, 2));

}  // namespace
}  // namespace venn::test
