// Jobs whose data is written while they run.

#include <set>

#include <gmock/gmock.h>

#include "support/test_server.h"

namespace venn::test {
namespace {

std::set<std::string> texts_in(const Answer& answer) {
  std::set<std::string> texts;
  for (const Answer& item : answer.items) texts.insert(item.text);
  EXPECT_EQ(texts.size(), answer.items.size());
  return texts;
}

class LiveData : public testing::Test {
 protected:
  static Config logged() {
    Config config = without_saves();
    config.appendonly = true;
    return config;
  }

  // Runs the request, with another from `meanwhile` at each of its pauses.
  Answer ask_among(const std::string& request, const std::function<std::string(int)>& meanwhile) {
    server.use_tiny_slices();
    worker.send(request);
    for (pauses = 0; worker.session.has_job(); server.engine.run_slice()) {
      // A long request is a job too.
      if (other.session.has_job()) continue;
      other.replies();
      other.send(meanwhile(pauses++));
      if (other.session.has_job()) continue;
      EXPECT_THAT(other.replies(), testing::MatchesRegex("[:+$].*"));
    }
    server.finish_work();
    EXPECT_GT(pauses, 3);
    return worker.receive().at(0);
  }

  void make_keys(const std::string& prefix, int count) {
    std::string request = "MSET";
    for (int i = 0; i < count; ++i)
      request += ' ' + prefix + std::to_string(i) + ' ' + std::to_string(count - i);
    other(request);
  }

  // Scattered ids and strings, with a hundred different scores.
  void make_scores(const std::string& key, int count, int stride) {
    std::string request = "ZADD " + key;
    for (int i = 0; i < count; ++i)
      request += ' ' + std::to_string(i * stride % 100) + ' ' + scored_member(i);
    other(request);
  }
  static std::string scored_member(int index) {
    return index % 4 == 0 ? "user:" + std::to_string(index) : std::to_string(index) + "000000";
  }
  // Raises, lowers, adds or removes some members' scores.
  static std::string write_scores(int pause) {
    const std::string key = pause % 2 == 0 ? " a " : " b ";
    std::string request = (pause % 5 == 0 ? "ZREM" : "ZADD") + key;
    for (int i = 0; i < 10; ++i) {
      if (pause % 5 != 0) request += std::to_string((pause * 31) % 100) + ' ';
      request += scored_member(((pause * 10) + i) * 37 % 5000) + ' ';
    }
    return request;
  }

  TestServer server{logged()};
  Client worker{server};
  Client other{server};
  int pauses = 0;
};

TEST_F(LiveData, KeysListsThoseOfItsStart) {
  make_keys("old:", 6000);
  const auto before = texts_in(worker.ask("KEYS *"));
  const Answer during = ask_among("KEYS *", [](int pause) {
    std::string request = pause % 3 == 0 ? "MSET" : "DEL";
    for (int i = pause * 700; i < (pause + 1) * 700; ++i)
      request += (pause % 3 == 0 ? " x new:" : " old:") + std::to_string(i);
    return request;
  });
  EXPECT_TRUE(texts_in(during) == before);
}

TEST_F(LiveData, SortUsesTheWeightsOfItsStart) {
  other.fill("ids", "", 0, 2000);
  make_keys("weight:", 2000);
  const std::string request = "SORT ids BY weight:* GET # GET weight:*";
  const std::string before = worker.ask(request).show();
  const Answer during = ask_among(request, [](int pause) {
    return (pause % 2 == 0 ? "DEL weight:" : "INCR weight:") + std::to_string(1999 - pause);
  });
  EXPECT_EQ(during.show(), before);
}

TEST_F(LiveData, AQueryUsesTheScoresOfItsStart) {
  for (const std::string request :
       {"SQUERY k1<k2+5 2 a b ASC", "SQUERY k1>30 2 a b BY k2 DESC OFFSET 900 LIMIT 50 WITHSCORES",
        "SQUERYSTATS k1 2 a b OF k2 BY k1..k2",
        "SQUERYTOP k1 2 a b BY k1..k2 LIMIT 0 JACCARD k2"}) {
    other("DEL a b");
    make_scores("a", 4000, 7);
    make_scores("b", 4000, 13);
    const std::string before = worker.ask(request).show();
    EXPECT_EQ(ask_among(request, write_scores).show(), before) << request;
    EXPECT_NE(worker.ask(request).show(), before) << request;
  }
}

TEST_F(LiveData, AStoreUsesTheScoresFieldsAndBitsOfItsEnd) {
  make_scores("a", 4000, 7);
  make_scores("b", 4000, 13);
  other("SETBIT bits 1000000 1");
  const std::string query = "((k1<k2)^k2>=50^bits(k3))-k4 4 a b bits hash";
  const auto with_first = [](const std::string& first) {
    return [=](int pause) {
      if (pause == 0) return first;
      return pause % 7 == 0 ? "HSET hash " + scored_member(pause) + " x" : write_scores(pause);
    };
  };
  const auto check = [&] {
    const auto expected = texts_in(other.ask("SQUERY " + query));
    EXPECT_TRUE(texts_in(other.ask("SMEMBERS out")) == expected);
    TestServer restarted(logged(), server.files.image());
    EXPECT_TRUE(texts_in(Client(restarted).ask("SMEMBERS out")) == expected);
  };
  ask_among("SQUERYSTORE out " + query, with_first("PING"));
  check();
  // These name no members, so the job begins again.
  for (const std::string write : {"SETBIT bits 5 1", "ZREMRANGEBYSCORE b 60 61"}) {
    ask_among("SQUERYSTORE out " + query, [&](int pause) { return pause == 3 ? write : "PING"; });
    check();
  }
}

TEST_F(LiveData, AStoreChecksTheTypesOfItsEnd) {
  make_scores("a", 4000, 7);
  other.fill_scattered("set", 0, 20000);
  const auto once = [](const std::string& write) {
    return [=](int pause) { return pause == 3 ? write : "PING"; };
  };
  EXPECT_EQ(ask_among("SQUERYSTORE out k1>5|k2>5 2 a late", once("SADD late x")).text,
            "WRONGTYPE k2 ('late') is a set, and has no scores");
  EXPECT_THAT(ask_among("SUNIONSTORE out set set later", once("ZADD later 1 x")).text,
              testing::StartsWith("WRONGTYPE"));
  EXPECT_EQ(other("EXISTS out"), ":0");
}

TEST_F(LiveData, DumpHoldsItsStartAndRestoreChecksAtItsEnd) {
  other.fill("big", "user:", 0, 30000);
  const auto add = [](int pause) { return "SADD big late:" + std::to_string(pause); };
  const std::string payload = quote(ask_among("DUMP big", add).text);
  EXPECT_EQ(ask_among("RESTORE copy 0 " + payload, add).text, "OK");
  EXPECT_EQ(other("SCARD copy"), ":30000");
  const auto take = [](int) { return std::string("SADD taken x"); };
  EXPECT_THAT(ask_among("RESTORE taken 0 " + payload, take).text, testing::StartsWith("BUSYKEY"));
}

TEST_F(LiveData, APopIsDrawnEvenlyFromTheSetOfItsEnd) {
  constexpr int kOld = 10000;
  other.fill("pool", "old:", 0, kOld);
  other("EXPIRE pool 100");
  // The first pause doubles the set, and the second takes away a tenth of it.
  const auto popped = texts_in(ask_among("SPOP pool 9000", [](int pause) {
    std::string request = pause == 0 ? "SADD pool" : "SREM pool";
    for (int i = 0; pause < 2 && i < (pause == 0 ? kOld : 2000); ++i)
      request += (pause == 0 ? " new:" : " old:") + std::to_string(i);
    return pause < 2 ? request : "PING";
  }));
  ASSERT_EQ(popped.size(), 9000);
  const auto is_new = [](const std::string& member) { return member.starts_with("new:"); };
  EXPECT_NEAR(static_cast<double>(std::ranges::count_if(popped, is_new)), 5000, 200);
  EXPECT_FALSE(popped.contains("old:0") || popped.contains("old:1999"));

  const auto left = texts_in(other.ask("SMEMBERS pool"));
  EXPECT_EQ(left.size(), 9000);
  EXPECT_TRUE(std::ranges::none_of(left, [&](const auto& each) { return popped.contains(each); }));
  TestServer restarted(logged(), server.files.image());
  Client client(restarted);
  EXPECT_TRUE(texts_in(client.ask("SMEMBERS pool")) == left);
  EXPECT_EQ(client("TTL pool"), ":100");
}

TEST_F(LiveData, APopOfEverythingLeavesWhatOutgrowsItsCount) {
  other.fill("pool", "old:", 0, 9000);
  const auto add = [](int pause) {
    return pause < 3 ? "SADD pool new:" + std::to_string(pause) : "PING";
  };
  EXPECT_EQ(texts_in(ask_among("SPOP pool 9001", add)).size(), 9001);
  TestServer restarted(logged(), server.files.image());
  const auto left = texts_in(other.ask("SMEMBERS pool"));
  EXPECT_EQ(left.size(), 2);
  EXPECT_EQ(texts_in(Client(restarted).ask("SMEMBERS pool")), left);
}

}  // namespace
}  // namespace venn::test
