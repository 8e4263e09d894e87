#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "venn/cluster/shard.h"
#include "venn/resp/reply.h"

namespace venn::cluster {

// What a node says of its own shard. Nobody passes on what it has heard of another.
struct ShardReport {
  // One that follows has a link to the primary that it names.
  enum class Standing : uint8_t { kUnsure, kLeads, kFollows };

  Shard shard;
  Standing standing = Standing::kUnsure;
  // Its record of every slot, as SlotRuns. Empty if the asker's is the same.
  std::string slots = {};

  void write(Reply& reply) const;
  static std::optional<ShardReport> read(const Answer& answer);
};

// Asks the primary of each shard for its report.
class Peers {
 public:
  struct Question {
    std::string slots_digest;
    uint64_t ledger_version;
  };
  struct News {
    ShardReport report;
    uint64_t ledger_version;  // this node's, when it asked
  };

  explicit Peers(const LinkContext& context) : context_(context) {}

  bool is_round_due() const { return context_.clock.steady_milliseconds() >= next_round_at_; }
  void hurry() { next_round_at_ = 0; }
  // With many shards it asks a few at a time, but always its own.
  void begin_round(const std::vector<Shard>& shards, const Shard* own, const Question& question);
  std::vector<News> read_answers();

  // By the last report of that shard's primary. Null if there has been none.
  const std::vector<Node>* replicas_of(const std::string& shard) const;
  bool is_down(const std::string& shard) const;
  // By its latest answer.
  bool denies_leading(const std::string& shard) const;

 private:
  struct Peer {
    Address address;
    std::optional<Conversation> conversation;
    uint64_t ledger_version = 0;
    std::optional<int64_t> silent_since;  // steady milliseconds
    std::optional<std::vector<Node>> replicas;
    bool denies_leading = false;
    std::string complaint;
  };

  void ask(Peer& peer, const Question& question) const;
  std::optional<ShardReport> read_answer(const std::string& shard, Peer& peer) const;

  LinkContext context_;
  std::map<std::string, Peer> peers_;  // by shard
  size_t round_ = 0;
  int64_t next_round_at_ = 0;  // steady milliseconds
};

}  // namespace venn::cluster
