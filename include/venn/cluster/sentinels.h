#pragma once

#include <deque>
#include <list>
#include <map>
#include <set>

#include "venn/cluster/shard.h"

namespace venn::cluster {

// Asks one Sentinel, twice a second, who is in each shard.
class SentinelLink {
 public:
  SentinelLink(const LinkContext& context, Address address)
      : context_(context), address_(std::move(address)) {}

  // True if it has news. With many shards it asks about a few at a time, but always about its own.
  bool tick(std::string_view own_shard);

  bool has_been_tried() const { return has_answered_ || !complaint_.empty(); }
  bool has_answered() const { return has_answered_; }
  bool is_reachable() const { return has_answered_ && complaint_.empty(); }
  // The last that it gave. Null if it has never monitored that name.
  const Shard* report_on(const std::string& name) const;
  // A new connection to it, which is logging in.
  Conversation call() const;

 private:
  void begin_round(std::string_view own_shard);
  bool is_due(const std::string& name, size_t index) const;
  bool read_answers(Conversation& conversation);
  void take_report(Conversation& conversation, const std::string& name);
  void give_up(const std::string& cause);

  LinkContext context_;
  Address address_;
  std::optional<Conversation> conversation_;
  std::deque<std::string> asked_;
  std::vector<Answer> answers_;  // about the first of those
  std::map<std::string, Shard> reports_;
  std::set<std::string> unmonitored_;
  std::string complaint_;
  bool has_answered_ = false;
  size_t round_ = 0;
  int64_t next_round_at_ = 0;  // steady milliseconds
};

// All the Sentinels. They have elected; this only reads the outcome.
class Sentinels {
 public:
  explicit Sentinels(const LinkContext& context) : context_(context) {}

  bool tick(std::string_view own_shard);
  // Until then a node cannot know whether it was replaced while it was down.
  bool have_been_heard() const { return have_been_heard_; }
  // That of the latest failover. Null if none of them has monitored that name.
  const Shard* report_on(const std::string& name) const;
  // The one that gave it.
  const SentinelLink* source_on(const std::string& name) const;

 private:
  LinkContext context_;
  std::list<SentinelLink> links_;
  bool have_been_heard_ = context_.config.cluster_sentinels.empty();
};

}  // namespace venn::cluster
