#include <utility>

#include "venn/core/floats.h"
#include "venn/scripting/conversions.h"
#include "venn/scripting/libraries/libraries.h"
#include "venn/scripting/sha1.h"

namespace venn::scripting {
namespace {

constexpr unsigned kToLog = 1;
constexpr unsigned kToReplicas = 2;

[[noreturn]] void raise_error_table(lua_State* lua, std::string_view message) {
  push_error_table(lua, message);
  raise_top(lua);
}

// Makes the arguments the bridge's words. Returns the error, if they cannot be.
const char* gather_words(lua_State* lua, Bridge& bridge) {
  const int count = lua_gettop(lua);
  if (count == 0) return "ERR Please specify at least one argument for this redis lib call";
  bridge.words.clear();
  for (int i = 1; i <= count; ++i) {
    const int type = lua_type(lua, i);
    if (type == LUA_TNUMBER) {
      // Lua's own conversion keeps only 14 digits. Adding zero takes the sign off a negative one.
      push_text(lua, format_double(lua_tonumber(lua, i) + 0.0));
      lua_replace(lua, i);
    } else if (type != LUA_TSTRING) {
      return "ERR Lua redis lib command arguments must be strings or integers";
    }
    bridge.words.push_back(text_at(lua, i));
  }
  return nullptr;
}

// Pushes the command's reply, and returns whether it is other than an error.
bool run_command(lua_State* lua) {
  auto& bridge = bound<Bridge>(lua);
  if (const char* error = gather_words(lua, bridge)) {
    push_error_table(lua, error);
    return false;
  }
  const std::string_view resp = bridge.host->call(bridge.words, bridge.options);
  push_reply(lua, resp);
  return resp[0] != '-';
}

int redis_call(lua_State* lua) {
  if (!run_command(lua)) raise_top(lua);
  return 1;
}

int redis_pcall(lua_State* lua) {
  run_command(lua);
  return 1;
}

int redis_acl_check_cmd(lua_State* lua) {
  auto& bridge = bound<Bridge>(lua);
  if (const char* error = gather_words(lua, bridge)) raise_error_table(lua, error);
  const Host::Lookup found = bridge.host->look_up(bridge.words);
  if (found == Host::Lookup::kUnknown)
    raise_error_table(lua, "ERR Invalid command passed to redis.acl_check_cmd()");
  if (found == Host::Lookup::kWrongArity)
    raise_error_table(lua, "ERR Wrong number of args for redis.acl_check_cmd()");
  lua_pushboolean(lua, found == Host::Lookup::kRunnable ? 1 : 0);
  return 1;
}

int redis_setresp(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_error_table(lua, "ERR redis.setresp() requires one argument.");
  const int64_t protocol = truncate_number(lua_tonumber(lua, 1));
  if (protocol != 2 && protocol != 3) raise_error_table(lua, "ERR RESP version must be 2 or 3.");
  bound<Bridge>(lua).options.protocol = static_cast<int>(protocol);
  return 0;
}

int redis_set_repl(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_error_table(lua, "ERR redis.set_repl() requires one argument.");
  const auto targets = static_cast<uint64_t>(truncate_number(lua_tonumber(lua, 1)));
  if (targets > (kToLog | kToReplicas)) {
    raise_error_table(
        lua, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  }
  CallOptions& options = bound<Bridge>(lua).options;
  options.reaches_log = (targets & kToLog) != 0;
  options.reaches_replicas = (targets & kToReplicas) != 0;
  return 0;
}

int redis_sha1hex(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_error_table(lua, "ERR wrong number of arguments");
  push_text(lua, text_of(sha1_of(text_at(lua, 1))));
  return 1;
}

int redis_log(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count < 2) raise_error_table(lua, "ERR redis.log() requires two arguments or more.");
  if (lua_isnumber(lua, 1) == 0)
    raise_error_table(lua, "ERR First argument must be a number (log level).");
  const auto level = static_cast<uint64_t>(truncate_number(lua_tonumber(lua, 1)));
  if (level > static_cast<uint64_t>(LogLevel::kWarning))
    raise_error_table(lua, "ERR Invalid log level.");

  constexpr size_t kMaxMessage = 1024;
  std::string message;
  for (int i = 2; i <= count && message.size() < kMaxMessage; ++i) {
    if (lua_isstring(lua, i) == 0) continue;
    if (i > 2) message += ' ';
    message += text_at(lua, i).substr(0, kMaxMessage - message.size());
  }
  bound<Bridge>(lua).host->log().write(static_cast<LogLevel>(level), "Script: " + quote(message));
  return 0;
}

// Pushes an error table in place of a result, unless there is just one argument, a string.
bool has_one_string(lua_State* lua) {
  if (lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING) return true;
  push_error_table(lua, "ERR wrong number or type of arguments");
  return false;
}

int redis_error_reply(lua_State* lua) {
  if (!has_one_string(lua)) return 1;
  const std::string_view message = lua_tostring(lua, 1);
  push_error_table(lua, message.substr(message.starts_with('-') ? 1 : 0));
  return 1;
}

int redis_status_reply(lua_State* lua) {
  if (has_one_string(lua)) wrap_in_table(lua, "ok");
  return 1;
}

// Effects are the only way in which a script is replicated, so the request is always granted.
int redis_replicate_commands(lua_State* lua) {
  lua_pushboolean(lua, 1);
  return 1;
}

// Outside its debugger, Redis's debug() does nothing and its breakpoint() returns false.
int redis_debug(lua_State* /*lua*/) { return 0; }

int redis_breakpoint(lua_State* lua) {
  lua_pushboolean(lua, 0);
  return 1;
}

}  // namespace

void push_redis_library(lua_State* lua, Bridge& bridge) {
  static constexpr auto kFunctions = std::to_array<luaL_Reg>({
      {"call", redis_call},
      {"pcall", redis_pcall},
      {"acl_check_cmd", redis_acl_check_cmd},
      {"setresp", redis_setresp},
      {"set_repl", redis_set_repl},
      {"sha1hex", redis_sha1hex},
      {"log", redis_log},
      {"error_reply", redis_error_reply},
      {"status_reply", redis_status_reply},
      {"replicate_commands", redis_replicate_commands},
      {"debug", redis_debug},
      {"breakpoint", redis_breakpoint},
  });
  static constexpr auto kConstants = std::to_array<std::pair<const char*, unsigned>>({
      {"LOG_DEBUG", static_cast<unsigned>(LogLevel::kDebug)},
      {"LOG_VERBOSE", static_cast<unsigned>(LogLevel::kVerbose)},
      {"LOG_NOTICE", static_cast<unsigned>(LogLevel::kNotice)},
      {"LOG_WARNING", static_cast<unsigned>(LogLevel::kWarning)},
      {"REPL_NONE", 0},
      {"REPL_AOF", kToLog},
      {"REPL_REPLICA", kToReplicas},
      {"REPL_SLAVE", kToReplicas},
      {"REPL_ALL", kToLog | kToReplicas},
      {"REDIS_VERSION_NUM", 0x08'08'00},
  });
  lua_newtable(lua);
  for (const auto& [name, function] : kFunctions) add_function(lua, name, function, &bridge);
  for (const auto& [name, value] : kConstants) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, name);
  }
  push_text(lua, "8.8.0");
  lua_setfield(lua, -2, "REDIS_VERSION");
}

}  // namespace venn::scripting
