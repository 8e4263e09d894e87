#pragma once

namespace venn {

// What a first line such as "#!lua flags=no-writes" says of a script.
struct ScriptFlags {
  // A script with a shebang is admitted or refused whole; one without, command by command.
  bool declared = false;
  bool no_writes = false;
  bool allow_oom = false;
  bool allow_stale = false;
  bool no_cluster = false;
  bool allow_cross_slot_keys = false;
};

}  // namespace venn
