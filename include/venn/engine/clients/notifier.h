#pragma once

#include <map>
#include <string>
#include <vector>

#include "venn/engine/clients/channels.h"
#include "venn/engine/execution/observers.h"

namespace venn {

// Keyspace notifications. The feed says what happened to a key, and the call what that is called.
class Notifier final : ChangeFeed::Listener, Observers::Listener {
 public:
  Notifier(ChangeFeed& feed, Observers& observers, Channels& channels)
      : ChangeFeed::Listener(feed), Observers::Listener(observers), channels_(channels) {}

  // The key whose events go to that channel, if it is such a one.
  static std::optional<std::string_view> key_in_channel(std::string_view channel);

  // A mask of `event_class`.
  void select(unsigned classes);

 private:
  using Type = std::optional<ValueType>;  // nothing for a missing key

  struct Noted {
    size_t database;
    std::string key;
    Event event;
    Type before;
    Type after;
    bool expires;
    std::vector<std::string> members;  // those that changed, if any channel would name them
  };

  void on_change(const Change& change) override;
  void after_step(const Call& call, bool is_finished) override;
  bool join_parts(const Call& call, bool is_finished);
  bool names_members(Type type) const;
  void note_before(const Change& change, const Value* value);
  std::vector<std::string> changed_members(const Change& change, Type type) const;
  void announce_expiry(const Change& change);
  void announce(const Noted& change, const Call& call);
  void announce_write(const Noted& change, const Call& call);
  void publish(unsigned its_class, std::string_view event, size_t database, std::string_view key);
  void publish_members(std::string_view event, size_t database, std::string_view key,
                       std::span<const std::string> members);

  Channels& channels_;
  unsigned classes_ = 0;
  Type before_;                                           // of the key that is about to change
  std::vector<std::optional<int64_t>> deadlines_before_;  // of its members that are: see SetView
  std::vector<Noted> noted_;
  std::map<const Call*, std::vector<Noted>> unfinished_;
};

}  // namespace venn
