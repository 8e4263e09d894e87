#pragma once

#include <map>
#include <string>
#include <vector>

#include "venn/commands/arguments.h"
#include "venn/commands/command.h"
#include "venn/db/database.h"

namespace venn {

// The commands between MULTI and EXEC.
struct Transaction {
  struct Queued {
    Command* command;
    OwnedRequest request;
  };

  void add(Command& command, Texts request) {
    queued.push_back({&command, OwnedRequest(request)});
    flags |= command.flags;
    bytes += queued.back().request.memory_usage();
  }

  std::vector<Queued> queued;
  unsigned flags = 0;  // of any queued command
  size_t bytes = 0;
  bool is_doomed = false;  // a command was refused, so EXEC will be
};

// The keys that one client watches.
class Watches {
 public:
  Watches() = default;
  Watches(const Watches&) = delete;
  Watches& operator=(const Watches&) = delete;
  ~Watches() { clear(); }

  size_t size() const { return watches_.size(); }
  void add(Database& database, std::string_view key);
  // Whether any of them has changed or expired.
  bool any_changed() const;
  void clear();

 private:
  struct Seen {
    uint64_t version;
    bool existed;  // a replica hides an expired key without changing it
  };

  std::map<std::pair<Database*, std::string>, Seen> watches_;
};

}  // namespace venn
