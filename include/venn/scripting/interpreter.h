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
  explicit Interpreter(DeprecatedApi deprecated);

  // Returns a handle, which is good until it is released.
  int compile(std::string_view source, size_t memory_limit);
  void release(int function);
  // `name` is for error messages.
  void run(int function, std::string_view name, const Invocation& invocation);
  size_t memory_usage() const { return machine_.memory_usage(); }

 private:
  // What is known of an error that no pcall of the script's caught.
  struct Failure {
    std::string text;
    std::string place;
    bool is_counted = false;
  };

  static int note_failure(lua_State* lua);
  void set_arguments(Texts keys, Texts arguments);
  ScriptError describe_failure(int status, std::string_view name) const;
  void tidy_up();

  Bridge bridge_;
  ScriptRandom random_;
  Machine machine_;
  Failure failure_;
};

}  // namespace venn::scripting
