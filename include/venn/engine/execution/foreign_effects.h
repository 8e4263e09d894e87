#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>

#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/command_table.h"
#include "venn/replication/upstream.h"

namespace venn {

// What becomes of an effect, from a primary or in a Redis log, that Venn cannot apply. With
// skip-foreign-types it is left out, provided that every set and string stays right.
class ForeignEffects {
 public:
  using Deletion = std::array<std::string_view, 2>;

  ForeignEffects(const Config& config, const CommandTable& commands, Upstream& upstream, Log& log)
      : config_(config), commands_(commands), upstream_(upstream), log_(log) {}

  // If a command that is to be left out stores a foreign value, what has to run in its place.
  std::optional<Deletion> deletion_for(Texts request);
  Command* resolve(Texts request) const { return commands_.resolve(request); }

  // Skips the effect, or else stops the replay or the link.
  void on_failure(Caller& caller, const Request& request, std::string_view error);

 private:
  void warn_once(std::string_view name);

  const Config& config_;
  const CommandTable& commands_;
  Upstream& upstream_;
  Log& log_;
  std::set<std::string> skipped_;
};

}  // namespace venn
