#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "venn/db/keyspace.h"
#include "venn/db/watched_keys.h"
#include "venn/engine/execution/arguments.h"
#include "venn/engine/execution/command.h"

namespace venn {

// The commands between MULTI and EXEC.
struct Transaction {
  struct Queued {
    Command* command;
    OwnedRequest request;
  };

  void add(Command& command, Texts request);
  KeyAccess access() const;
  // Roughly how many members it will go through. It may select any database.
  size_t weight(const Keyspace& keyspace) const;
  // Whether it may outlast a slice, which must be guessed before it begins.
  bool is_heavy(const Keyspace& keyspace) const { return weight(keyspace) > 8192; }

  std::vector<Queued> queued;
  unsigned flags = 0;  // of any queued command
  size_t bytes = 0;
  bool is_doomed = false;  // a command was refused, so EXEC will be
  // Whether locking the keys that it names is enough to keep others from seeing it half done.
  bool may_pause = true;
};

// The keys that one client watches.
class Watches {
 public:
  Watches() = default;
  Watches(const Watches&) = delete;
  Watches& operator=(const Watches&) = delete;
  ~Watches() { clear(); }

  size_t size() const { return watches_.size(); }
  void add(WatchedKeys& watched, DatabaseHandle database, std::string_view key);
  Keys keys() const;
  // Whether any of them has changed or expired.
  bool any_changed(const Moment& moment) const;
  void clear();

 private:
  struct Seen {
    uint64_t version;
    // A replica hides what has expired without changing it.
    std::optional<size_t> size;  // nothing if the key was missing
  };

  WatchedKeys* watched_ = nullptr;
  std::map<std::pair<Database*, std::string>, Seen> watches_;
};

}  // namespace venn
