#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "venn/db/text_map.h"
#include "venn/engine/clients/outbox.h"
#include "venn/engine/execution/observers.h"

namespace venn {

// How one client keeps its cache.
struct Tracking {
  enum class Mode : uint8_t {
    kEveryRead,
    kOptIn,      // only the reads that follow CLIENT CACHING YES
    kOptOut,     // all but those that follow CLIENT CACHING NO
    kBroadcast,  // every key with one of its prefixes, read or not
  };

  using Prefixes = std::set<std::string, std::less<>>;

  Mode mode = Mode::kEveryRead;
  bool skips_own_writes = false;
  Prefixes prefixes;
  uint64_t redirect_id = 0;
  // Where invalidations go. Null once the client that they were redirected to has left.
  Outbox* receiver = nullptr;
  // CLIENT CACHING holds until this many more requests have ended.
  int exception_lasts = 0;
};

// Tells clients when keys that they may have cached change. Keys are known by name, in all
// databases at once. A client is told once, and then not again until it has read the key again.
class Tracker final : ChangeFeed::Listener, Observers::Listener {
 public:
  Tracker(SharedState& shared, Observers& observers, const Config& config);

  // Null if that client does not track.
  Tracking* find(uint64_t id);
  // As CLIENT GETREDIR gives it.
  int64_t redirect_of(uint64_t id);
  // A client that tracks already keeps its prefixes.
  void start(Outbox& client, Tracking tracking);
  void stop(uint64_t id);
  // For a client that is leaving.
  void forget(Outbox& client);
  // Sends what is due, for changes that no client made.
  void deliver() { deliver(0, false); }

  size_t clients() const { return clients_.size(); }
  size_t keys() const { return readers_.size(); }
  // Pairs of a key and a client that has read it.
  size_t readings() const { return readings_; }
  size_t prefixes() const { return by_prefix_.size(); }

 private:
  struct Client {
    Outbox* outbox;
    Tracking tracking;
  };
  using Ids = std::vector<uint64_t>;  // ascending

  void on_change(const Change& change) override;
  void after_step(const Call& call, bool is_finished) override;
  void remember(std::string_view key, uint64_t id);
  std::string_view any_key();
  void deliver(uint64_t writer, bool is_in_unit);
  void broadcast_unit(uint64_t writer);
  void broadcast(Texts keys, uint64_t writer);
  void tell_readers(std::string_view key, uint64_t writer);
  void tell(uint64_t id, Texts keys, uint64_t writer);

  const Config& config_;
  std::map<uint64_t, Client> clients_;
  TextMap<Ids> readers_;  // who may since have left
  std::map<std::string, std::set<uint64_t>, std::less<>> by_prefix_;
  std::vector<std::string> changed_;
  // By writer, the keys that its unfinished transaction or script has changed.
  std::map<uint64_t, std::set<std::string>> changed_in_unit_;
  bool has_flushed_ = false;
  size_t readings_ = 0;
  size_t redirects_ = 0;
  size_t next_bucket_ = 0;
};

}  // namespace venn
