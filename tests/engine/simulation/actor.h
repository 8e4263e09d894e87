#pragma once

#include <memory>
#include <set>
#include <string>

#include "engine/simulation/workload.h"
#include "support/test_server.h"

namespace venn::test::simulation {

using Kind = Step::Kind;

// One client, and what is known of the request that it has under way.
struct Actor {
  Actor(TestServer& server, Random& random, size_t its_database)
      : database(its_database),
        workload(random, database),
        client(std::make_unique<Client>(server)) {
    client->send("SELECT " + std::to_string(database));
    client->receive();
  }

  bool is_in(Kind kind) const { return replies_due > 0 && step.kind == kind; }
  // From here on it holds its keys, and its time stands still.
  bool has_begun_transaction() const {
    return is_in(Kind::kTransaction) && client->session.has_job();
  }

  bool has_job_on(const Key& key) const {
    return client->session.has_job() && database == key.first && step.names.contains(key.second);
  }

  size_t database;
  Workload workload;
  std::unique_ptr<Client> client;
  Step step;
  ptrdiff_t replies_due = 0;
  std::set<std::string> possible_replies;
  std::set<Key> watched;
  bool has_seen_change = false;
  int64_t instant = 0;  // of its step
};

// How often the interesting things happened, over all seeds.
struct Coverage {
  int waits = 0;
  int writes_under_writing_jobs = 0;
  int writes_under_reading_jobs = 0;
  int paused_transactions = 0;
  int aborted_transactions = 0;
  int departures_in_mid_job = 0;
  int saves = 0;
  int pauses = 0;
  int replica_transactions = 0;
  uint64_t expired = 0;
  uint64_t expired_members = 0;
  int reads_past_due_members = 0;
  uint64_t evicted = 0;
  size_t strings_freed_under_jobs = 0;
};

}  // namespace venn::test::simulation
