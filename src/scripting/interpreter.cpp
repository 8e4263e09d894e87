#include "venn/scripting/interpreter.h"

#include "venn/scripting/chunk.h"
#include "venn/scripting/conversions.h"
#include "venn/scripting/lua_patches.h"
#include "venn/scripting/sandbox.h"

namespace venn::scripting {
namespace {

constexpr const char* kChunkName = "@user_script";

// What stays at the bottom of the Lua stack, so that a run looks nothing up.
constexpr int kGlobalsSlot = 1;
constexpr int kKeysNameSlot = 2;
constexpr int kArgvNameSlot = 3;
constexpr int kHandlerSlot = 4;

void set_global_array(lua_State* lua, int name_slot, Texts texts) {
  lua_pushvalue(lua, name_slot);
  lua_createtable(lua, static_cast<int>(texts.size()), 0);
  int index = 0;
  for (const std::string_view text : texts) {
    push_text(lua, text);
    lua_rawseti(lua, -2, ++index);
  }
  // The field exists from the start, so nothing is allocated, or thrown, while it is writable.
  set_read_only(lua, kGlobalsSlot, false);
  lua_rawset(lua, kGlobalsSlot);
  set_read_only(lua, kGlobalsSlot);
}

// Where the error was raised, or the call of the C function that raised it.
std::string place_of_error(lua_State* lua) {
  lua_Debug frame{};
  for (int level = 1; level <= 2; ++level) {
    if (lua_getstack(lua, level, &frame) == 0) return {};
    lua_getinfo(lua, "Sl", &frame);
    if (std::string_view(frame.what) != "C") break;
  }
  return std::string(frame.source) + ":" + std::to_string(frame.currentline);
}

}  // namespace

Interpreter::Interpreter(DeprecatedApi deprecated) {
  lua_State* lua = machine_.lua();
  build_sandbox(lua, bridge_, random_, deprecated);
  push_text(lua, "KEYS");
  push_text(lua, "ARGV");
  lua_pushlightuserdata(lua, this);
  lua_getglobal(lua, "tostring");
  push_closure(lua, note_failure);
  set_arguments({}, {});
}

int Interpreter::compile(std::string_view source, size_t memory_limit) {
  lua_State* lua = machine_.lua();
  bool compiled = false;
  {
    const Machine::Bounds bounds(machine_, memory_limit, nullptr);
    compiled = load_chunk(lua, source, kChunkName);
  }
  if (compiled) return luaL_ref(lua, LUA_REGISTRYINDEX);
  const std::string problem(text_at(lua, -1));
  tidy_up();
  throw ScriptError("ERR Error compiling script (new function): " + problem);
}

void Interpreter::release(int function) { luaL_unref(machine_.lua(), LUA_REGISTRYINDEX, function); }

void Interpreter::run(int function, std::string_view name, const Invocation& invocation) {
  struct Tidy {
    Interpreter& interpreter;
    ~Tidy() { interpreter.tidy_up(); }
  } const tidy{*this};

  lua_State* lua = machine_.lua();
  set_arguments(invocation.keys, invocation.arguments);
  bridge_.host = &invocation.host;
  bridge_.options = {};
  if (invocation.is_replayed) random_.seed(0);

  lua_rawgeti(lua, LUA_REGISTRYINDEX, function);
  int status = 0;
  {
    const Machine::Bounds bounds(machine_, invocation.memory_limit, &invocation.host);
    status = lua_pcall(lua, 0, 1, kHandlerSlot);
  }
  if (status == 0) {
    write_value(lua, invocation.reply, invocation.host, bridge_.options.protocol);
    return;
  }
  // The next script must not find the memory still full.
  lua_settop(lua, kHandlerSlot);
  if (status == LUA_ERRMEM) machine_.collect();
  throw describe_failure(status, name);
}

// Runs where an error is raised, while the script's frames are still there.
int Interpreter::note_failure(lua_State* lua) {
  auto& self = bound<Interpreter>(lua);
  Failure failure{.text = {}, .place = place_of_error(lua)};
  if (self.machine_.stop_reason() != nullptr) {
    failure.text = self.machine_.stop_reason();
  } else if (lua_istable(lua, 1)) {
    failure.is_counted = is_counted_error(lua, 1);
    lua_getfield(lua, 1, "err");
    failure.text = lua_isstring(lua, -1) != 0 ? lua_tostring(lua, -1) : "ERR unknown error";
  } else {
    lua_pushvalue(lua, lua_upvalueindex(2));  // tostring
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    failure.text = std::string("ERR ") + luaL_optstring(lua, -1, "unknown error");
  }
  self.failure_ = std::move(failure);
  return 1;
}

void Interpreter::set_arguments(Texts keys, Texts arguments) {
  set_global_array(machine_.lua(), kKeysNameSlot, keys);
  set_global_array(machine_.lua(), kArgvNameSlot, arguments);
}

// Only an ordinary error has been through the handler.
ScriptError Interpreter::describe_failure(int status, std::string_view name) const {
  const std::string script = " script: " + std::string(name);
  if (status == LUA_ERRERR) return ScriptError("ERR error in error handling" + script + ".");
  if (status != LUA_ERRRUN)
    return ScriptError("ERR not enough memory within script-memory-limit" + script + ".");
  const std::string suffix = failure_.place.empty() ? "" : script + ", on " + failure_.place + ".";
  return ScriptError(failure_.text + suffix, failure_.is_counted);
}

// The collector works only as scripts allocate, so after a large one it might not run for long.
void Interpreter::tidy_up() try {
  lua_State* lua = machine_.lua();
  lua_settop(lua, kHandlerSlot);
  failure_ = {};
  // setfenv(0, t) would give t to every script that is compiled later.
  lua_pushvalue(lua, kGlobalsSlot);
  lua_replace(lua, LUA_GLOBALSINDEX);
  if (!machine_.has_much_garbage()) return;
  set_arguments({}, {});
  machine_.collect();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the garbage can wait
}

}  // namespace venn::scripting
