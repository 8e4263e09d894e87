#pragma once

#include <string>
#include <string_view>

#include "venn/resp/reply.h"
#include "venn/scripting/invocation.h"
#include "venn/scripting/libraries/libraries.h"
#include "venn/scripting/machine.h"

namespace venn::scripting {

// Compiles and runs scripts in one sandboxed Lua state. Failures are thrown as ScriptError.
class Interpreter {
 public:
  Interpreter();

  // Returns a handle, which is good until it is released.
  int compile(std::string_view source, size_t memory_limit);
  void release(int function);
  // `name` is for error messages.
  void run(int function, std::string_view name, const Invocation& invocation);
  size_t memory_usage() const { return machine_.memory_usage(); }

 private:
  static int note_error_line(lua_State* lua);
  void set_array(int name_slot, Texts texts);
  std::string describe_failure(int status, std::string_view name) const;
  void tidy_up();

  Bridge bridge_;
  ScriptRandom random_;
  Machine machine_;
  int error_line_ = 0;
};

}  // namespace venn::scripting
