#pragma once

#include <array>
#include <optional>
#include <set>
#include <string_view>

#include "venn/db/text_map.h"
#include "venn/engine/clients/outbox.h"

namespace venn {

// Who listens to which channel or pattern.
class Channels {
 public:
  // A message about a key goes only to those who may know what it tells.
  struct Subject {
    std::string_view key;
    bool names_members = false;
  };

  enum class Kind : uint8_t { kChannel, kPattern, kShardChannel };
  using Listeners = TextMap<std::set<Outbox*>>;

  explicit Channels(const Hasher& hasher)
      : by_kind_{Listeners(hasher), Listeners(hasher), Listeners(hasher)} {}

  static Subscriptions::Names& subscriptions(Caller& caller, Kind kind);
  // What tells a client that a subscription has begun or ended. `verb` is the command's name.
  static std::string confirmation(const Caller& caller, Kind kind, std::string_view verb,
                                  std::optional<std::string_view> name);
  const Listeners& listeners(Kind kind) const { return by_kind_[static_cast<size_t>(kind)]; }
  // Whether `publish` could reach anyone.
  bool has_listeners() const {
    return !listeners(Kind::kChannel).empty() || !listeners(Kind::kPattern).empty();
  }

  void subscribe(Outbox& listener, Kind kind, const std::string& name);
  void unsubscribe(Outbox& listener, Kind kind, const std::string& name);
  void unsubscribe_all(Outbox& listener);
  // Ends every subscription to a shard channel, and tells each listener so.
  void close_shard_channel(const std::string& name);
  // The deliveries that `publish` would make.
  size_t audience(std::string_view channel) const;
  // These return the number of deliveries. No pattern matches a shard channel.
  size_t publish(std::string_view channel, std::string_view message,
                 std::optional<Subject> subject = {}) const;
  size_t publish_to_shard(std::string_view channel, std::string_view message) const;

 private:
  Listeners& listeners_of(Kind kind) { return by_kind_[static_cast<size_t>(kind)]; }

  std::array<Listeners, 3> by_kind_;
};

}  // namespace venn
