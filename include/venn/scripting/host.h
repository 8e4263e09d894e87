#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "venn/config/log.h"
#include "venn/core/text.h"

namespace venn::scripting {

// A script could not be compiled, or failed. The text is the whole error reply.
class ScriptError : public std::runtime_error {
 public:
  explicit ScriptError(const std::string& text, bool was_counted = false)
      : std::runtime_error(text), is_counted(was_counted) {}

  // It is the error of one of the script's commands, so INFO errorstats has it already.
  bool is_counted;
};

// `getfenv`, `setfenv` and `newproxy`, as `lua-enable-deprecated-api` says.
enum class DeprecatedApi : uint8_t { kHidden, kEnabled };

// What a script has chosen with redis.setresp and redis.set_repl.
struct CallOptions {
  int protocol = 2;
  bool reaches_log = true;
  bool reaches_replicas = true;
};

// All that a running script can see of the server.
class Host {
 public:
  enum class Lookup : uint8_t { kRunnable, kUnknown, kWrongArity, kDenied };

  virtual ~Host() = default;
  // Runs a command and returns its one reply, in RESP, which lasts until the next call.
  virtual std::string_view call(Texts words, const CallOptions& options) = 0;
  virtual Lookup look_up(Texts words) = 0;
  // Writes an error that the script returned, as its reply or a part of it.
  virtual void reply_error(std::string_view error, bool is_counted) = 0;
  // Asked every few microseconds of Lua. False ends the script, whatever errors it catches.
  virtual bool may_continue() = 0;
  virtual Log& log() = 0;
};

}  // namespace venn::scripting
