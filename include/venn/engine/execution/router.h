#pragma once

#include <optional>

#include "venn/core/slots.h"
#include "venn/engine/execution/caller.h"

namespace venn {

// MOVED, ASK, TRYAGAIN, CROSSSLOT or CLUSTERDOWN.
class Misrouted : public CommandError {
  using CommandError::CommandError;
};

// Decides whether this node serves a request's keys.
class Router {
 public:
  virtual ~Router() = default;

  // Throws Misrouted if it does not. EXEC stands for its transaction. False if that will be known
  // in a moment, and the request is to wait.
  virtual bool check(const Caller& caller, const Request& request) = 0;
  // The same for a command in that caller's script, which no client can redirect. Returns its slot.
  virtual std::optional<HashSlot> check_in_script(const Caller& caller, const Request& request) = 0;
  // That of its first key.
  virtual std::optional<HashSlot> slot_for(const Caller& caller, const Request& request) const = 0;
};

}  // namespace venn
