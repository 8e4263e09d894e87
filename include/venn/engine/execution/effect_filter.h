#pragma once

#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/command_table.h"
#include "venn/replication/upstream.h"
#include "venn/storage/foreign/translator.h"

namespace venn {

// Puts the translator between a primary's stream, or a log, and the command rows. What cannot be
// applied halts the link, or is thrown as StorageError to stop the start.
class EffectFilter {
 public:
  EffectFilter(Translator& translator, const CommandTable& commands, Upstream& upstream)
      : translator_(translator), commands_(commands), upstream_(upstream) {}

  // A halt has been carried out by the time that it is returned.
  Translation translate(const Caller& caller, Texts request);
  void on_failure(const Caller& caller, Texts request, std::string_view error);

  Command* resolve(Texts request) const { return commands_.resolve(request); }
  // The row under which a write waits to be translated. It takes every argument for a key.
  Command& stand_in() const;

 private:
  void halt(const Caller& caller, const std::string& cause);

  Translator& translator_;
  const CommandTable& commands_;
  Upstream& upstream_;
};

}  // namespace venn
