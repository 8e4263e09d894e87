#pragma once

#include <map>

#include "venn/cluster/membership.h"

namespace venn::cluster {

// Carries PUBLISH to the primary of each shard, whose replicas hear it in their stream. As in
// Redis, a message is sent once, and a node that is down misses it.
class Relay {
 public:
  Relay(const LinkContext& context, const Membership& membership, const Upstream& upstream)
      : context_(context), membership_(membership), upstream_(upstream) {}

  // True if it will come back here in the primary's stream, and so must not be delivered now.
  bool spread(std::string_view channel, std::string_view message);
  // The same for SPUBLISH, which only a replica passes on, to its primary.
  bool spread_in_shard(std::string_view channel, std::string_view message);
  void tick();

 private:
  struct Recipient {
    std::optional<Conversation> conversation;
    std::string complaint;
  };

  void send(const Address& address, Texts request);
  void read_answers(const std::string& address, Recipient& recipient);

  LinkContext context_;
  const Membership& membership_;
  const Upstream& upstream_;
  std::map<std::string, Recipient> recipients_;
};

}  // namespace venn::cluster
