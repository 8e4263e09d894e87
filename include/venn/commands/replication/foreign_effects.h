#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "venn/core/text.h"

namespace venn {

class Session;
struct Command;

// What becomes of an effect, from a primary or in a Redis log, that Venn cannot apply. With
// skip-foreign-types it is left out, provided that every set and string stays right.
class ForeignEffects {
 public:
  // If a command that is to be left out stores a foreign value, the key that it overwrites. The
  // command has to run as a deletion of that key.
  std::optional<std::string_view> key_to_delete(Session& session, Texts request);

  // Skips the effect, or else stops the replay or the link. `command` is null if unknown.
  void on_failure(Session& session, const Command* command, Texts request, std::string_view error);

 private:
  void warn_once(Session& session, std::string_view name);

  std::set<std::string> skipped_;
};

}  // namespace venn
