// Interleaves many clients at every pause. Each command is applied to a sequential model at the
// moment that its reply appears, and must have the reply that the model gives.

#include <functional>
#include <memory>
#include <set>

#include <gtest/gtest.h>

#include "support/test_server.h"

namespace venn::test {
namespace {

using Members = std::set<std::string>;

Members members_in(const Answer& answer) {
  Members members;
  for (const Answer& item : answer.items) members.insert(item.text);
  EXPECT_EQ(members.size(), answer.items.size());
  return members;
}

Members combine(char op, const Members& left, const Members& right) {
  Members result;
  const auto out = std::inserter(result, result.end());
  if (op == '&') std::ranges::set_intersection(left, right, out);
  if (op == '|') std::ranges::set_union(left, right, out);
  if (op == '-') std::ranges::set_difference(left, right, out);
  if (op == '^') std::ranges::set_symmetric_difference(left, right, out);
  return result;
}

void expect_count(const Answer& answer, size_t count) {
  EXPECT_EQ(answer.show(), ':' + std::to_string(count));
}

struct Step {
  std::string requests;
  std::function<void(const Answer&)> apply;  // takes the last reply
};

// Makes random commands, and holds what a server that ran them one at a time would hold.
class Workload {
 public:
  explicit Workload(uint64_t seed) : random_(seed) {}

  Step next() {
    const std::string a = key();
    const std::string b = key();
    const std::string c = key();
    switch (random_.below(14)) {
      case 0:
        return store(a, b, c);
      case 1:
        return list(a, b);
      case 2:
        return query(a, b, c, key());
      case 3:
        return pop(a, random_.below(2) == 0 ? 300 : 1);
      case 4:
        return rename_key(a, b);
      case 5:
        return copy_key(a, b);
      case 6:
        return in_transaction(add(a), store(b, a, c));
      case 7:
        return remove(a);
      case 8:
        return store(a, b, a);
      default:
        return add(a);
    }
  }

  void expect_held_by(TestServer& server) {
    Client client(server);
    size_t keys = 0;
    for (const auto& [name, members] : sets_) {
      EXPECT_TRUE(members_in(client.ask("SMEMBERS " + name)) == members) << name;
      keys += members.empty() ? 0U : 1U;
    }
    expect_count(client.ask("DBSIZE"), keys);
  }

 private:
  std::string key() { return "key" + std::to_string(random_.below(5)); }
  std::pair<char, std::string> operation() {
    const size_t choice = random_.below(3);
    return {"&|-" [choice], std::array { "SINTER", "SUNION", "SDIFF" }.at(choice)};
  }

  Step add(const std::string& to) {
    Members added;
    for (size_t count = random_.below(4) == 0 ? 3 : 900; count > 0; --count) {
      added.insert((random_.below(3) == 0 ? "" : "u") + std::to_string(random_.below(2000) * 1000));
    }
    std::string request = "SADD " + to;
    for (const std::string& member : added) request += ' ' + member;
    return {request, [=, this](const Answer& answer) {
              const size_t before = sets_[to].size();
              sets_[to].insert(added.begin(), added.end());
              expect_count(answer, sets_[to].size() - before);
            }};
  }

  Step remove(const std::string& name) {
    if (random_.below(8) == 0) return {"FLUSHALL", [this](const Answer&) { sets_.clear(); }};
    return {"DEL " + name, [=, this](const Answer& answer) {
              expect_count(answer, std::exchange(sets_[name], {}).empty() ? 0 : 1);
            }};
  }

  Step store(const std::string& to, const std::string& a, const std::string& b) {
    const auto chosen = operation();
    return {chosen.second + "STORE " + to + ' ' + a + ' ' + b, [=, this](const Answer& answer) {
              sets_[to] = combine(chosen.first, sets_[a], sets_[b]);
              expect_count(answer, sets_[to].size());
            }};
  }

  Step list(const std::string& a, const std::string& b) {
    if (a == b)
      return {"SMEMBERS " + a,
              [=, this](const Answer& answer) { EXPECT_TRUE(members_in(answer) == sets_[a]); }};
    const auto chosen = operation();
    return {chosen.second + ' ' + a + ' ' + b, [=, this](const Answer& answer) {
              EXPECT_TRUE(members_in(answer) == combine(chosen.first, sets_[a], sets_[b]));
            }};
  }

  Step query(const std::string& to, const std::string& a, const std::string& b,
             const std::string& c) {
    const char inner = "&|-^"[random_.below(4)];
    const char outer = "&|-^"[random_.below(4)];
    const std::string expression = std::string("(k1") + inner + "k2)" + outer + "k3" + outer + "k2";
    return {"SQUERYSTORE " + to + ' ' + expression + " 3 " + a + ' ' + b + ' ' + c + " EX 1000",
            [=, this](const Answer& answer) {
              sets_[to] = combine(
                  outer, combine(outer, combine(inner, sets_[a], sets_[b]), sets_[c]), sets_[b]);
              expect_count(answer, sets_[to].size());
            }};
  }

  Step pop(const std::string& from, size_t count) {
    return {"SPOP " + from + ' ' + std::to_string(count), [=, this](const Answer& answer) {
              EXPECT_EQ(answer.items.size(), std::min(count, sets_[from].size()));
              for (const Answer& member : answer.items)
                EXPECT_EQ(sets_[from].erase(member.text), 1);
            }};
  }

  Step rename_key(const std::string& from, const std::string& to) {
    return {"RENAME " + from + ' ' + to, [=, this](const Answer& answer) {
              EXPECT_EQ(answer.type, sets_[from].empty() ? '-' : '+');
              if (!sets_[from].empty()) sets_[to] = std::exchange(sets_[from], {});
            }};
  }

  Step copy_key(const std::string& from, const std::string& to) {
    if (from == to) return add(to);
    return {"COPY " + from + ' ' + to + " REPLACE", [=, this](const Answer& answer) {
              expect_count(answer, sets_[from].empty() ? 0 : 1);
              if (!sets_[from].empty()) sets_[to] = sets_[from];
            }};
  }

  static Step in_transaction(const Step& first, const Step& second) {
    return {"MULTI\n" + first.requests + '\n' + second.requests + "\nEXEC",
            [=](const Answer& answer) {
              first.apply(answer.items.at(0));
              second.apply(answer.items.at(1));
            }};
  }

  Random random_;
  std::map<std::string, Members> sets_;
};

struct Actor {
  std::unique_ptr<Client> client;
  Step step;
  ptrdiff_t replies_due = 0;

  void begin(Step next) {
    step = std::move(next);
    replies_due = std::ranges::count(step.requests, '\n') + 1;
    client->send(step.requests);
  }
  void collect() {
    for (const Answer& answer : client->receive()) {
      if (--replies_due == 0) step.apply(answer);
    }
  }
};

void simulate(uint64_t seed) {
  Config config = without_saves();
  config.appendonly = true;
  TestServer server(config, {}, seed);
  server.use_tiny_slices();
  Workload workload(seed);
  Random random(seed + 1000);
  std::array<Actor, 6> actors;
  for (Actor& actor : actors) actor.client = std::make_unique<Client>(server);

  int moments_with_a_waiter = 0;
  for (int begun = 0; begun < 400 || server.engine.has_work();) {
    Actor& actor = actors.at(random.below(actors.size()));
    if (actor.replies_due == 0 && begun < 400) {
      ++begun;
      actor.begin(workload.next());
    } else if (random.below(300) == 0) {
      actor = {
          std::make_unique<Client>(server), {}, 0};  // it leaves, and its command never happened
    } else {
      server.engine.run_slice();
    }
    for (Actor& each : actors) each.collect();
    moments_with_a_waiter += server.engine.scheduler.waiting() > 0 ? 1 : 0;
    ASSERT_TRUE(server.engine.has_work() || server.engine.scheduler.waiting() == 0) << "deadlock";
  }
  EXPECT_GT(moments_with_a_waiter, 100);
  for (const Actor& actor : actors) EXPECT_EQ(actor.replies_due, 0);
  workload.expect_held_by(server);
  TestServer replayed(config, server.files.image());
  workload.expect_held_by(replayed);
}

TEST(Simulation, InterleavedClientsSeeOneOrderAndTheLogReplaysIt) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE(seed);
    simulate(seed);
  }
}

}  // namespace
}  // namespace venn::test
