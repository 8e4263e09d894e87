#pragma once

#include <set>
#include <string_view>

#include "venn/db/text_map.h"
#include "venn/engine/clients/outbox.h"

namespace venn {

// Who listens to which channel or pattern.
class Channels {
 public:
  enum class Kind : uint8_t { kChannel, kPattern };
  using Listeners = TextMap<std::set<Outbox*>>;

  explicit Channels(const Hasher& hasher) : channels_(hasher), patterns_(hasher) {}

  static Subscriptions::Names& subscriptions(Caller& caller, Kind kind);
  const Listeners& listeners(Kind kind) const {
    return kind == Kind::kChannel ? channels_ : patterns_;
  }

  void subscribe(Outbox& listener, Kind kind, const std::string& name);
  void unsubscribe(Outbox& listener, Kind kind, const std::string& name);
  void unsubscribe_all(Outbox& listener);
  // Returns the number of deliveries.
  size_t publish(std::string_view channel, std::string_view message);

 private:
  Listeners& listeners_of(Kind kind) { return kind == Kind::kChannel ? channels_ : patterns_; }

  Listeners channels_;
  Listeners patterns_;
};

}  // namespace venn
