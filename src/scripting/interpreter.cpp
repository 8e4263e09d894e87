#include "venn/scripting/interpreter.h"

#include "venn/scripting/conversions.h"
#include "venn/scripting/dialect.h"
#include "venn/scripting/sandbox.h"

namespace venn::scripting {
namespace {

constexpr const char* kChunkName = "@user_script";

// What stays at the bottom of the Lua stack, so that a run looks nothing up.
constexpr int kGlobalsSlot = 1;
constexpr int kKeysNameSlot = 2;
constexpr int kArgvNameSlot = 3;
constexpr int kHandlerSlot = 4;

std::string error_text(lua_State* lua) {
  switch (lua_type(lua, -1)) {
    case LUA_TTABLE:
      push_raw_field(lua, -1, "err");
      return std::string(lua_isstring(lua, -1) != 0 ? text_at(lua, -1) : "ERR unknown error");
    case LUA_TSTRING:
    case LUA_TNUMBER:
      return "ERR " + std::string(text_at(lua, -1));
    case LUA_TBOOLEAN:
      return lua_toboolean(lua, -1) != 0 ? "ERR true" : "ERR false";
    default:
      return std::string("ERR ") + luaL_typename(lua, -1);
  }
}

}  // namespace

Interpreter::Interpreter() {
  lua_State* lua = machine_.lua();
  build_sandbox(lua, bridge_, random_);
  push_text(lua, "KEYS");
  push_text(lua, "ARGV");
  lua_pushlightuserdata(lua, this);
  lua_pushcclosure(lua, note_error_line, 1);
}

int Interpreter::compile(std::string_view source, size_t memory_limit) {
  lua_State* lua = machine_.lua();
  bool compiled = false;
  {
    const Machine::Bounds bounds(machine_, memory_limit, nullptr);
    compiled = load_source(lua, source, kChunkName);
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
  set_array(kKeysNameSlot, invocation.keys);
  set_array(kArgvNameSlot, invocation.arguments);
  bridge_.host = &invocation.host;
  bridge_.options = {};
  error_line_ = 0;
  if (invocation.is_replayed) random_.seed(0);

  lua_rawgeti(lua, LUA_REGISTRYINDEX, function);
  int status = 0;
  {
    const Machine::Bounds bounds(machine_, invocation.memory_limit, &invocation.host);
    status = lua_pcall(lua, 0, 1, kHandlerSlot);
  }
  if (status == 0) {
    write_value(lua, invocation.reply, bridge_.options.protocol);
    return;
  }
  const std::string failure = describe_failure(status, name);
  // The next script must not find the memory still full.
  lua_settop(lua, kHandlerSlot);
  if (status == LUA_ERRMEM) machine_.collect();
  throw ScriptError(failure);
}

// Runs where an error is raised, while the script's frames are still there.
int Interpreter::note_error_line(lua_State* lua) {
  lua_Debug frame{};
  for (int level = 1; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (std::string_view(frame.source) != kChunkName) continue;
    bound<Interpreter>(lua).error_line_ = frame.currentline;
    break;
  }
  return 1;
}

void Interpreter::set_array(int name_slot, Texts texts) {
  lua_State* lua = machine_.lua();
  lua_pushvalue(lua, name_slot);
  lua_createtable(lua, static_cast<int>(texts.size()), 0);
  int index = 0;
  for (const std::string_view text : texts) {
    push_text(lua, text);
    lua_rawseti(lua, -2, ++index);
  }
  lua_rawset(lua, kGlobalsSlot);
}

std::string Interpreter::describe_failure(int status, std::string_view name) const {
  std::string text;
  if (machine_.stop_reason() != nullptr) {
    text = machine_.stop_reason();
  } else if (status == LUA_ERRMEM) {
    text = "ERR not enough memory within script-memory-limit";
  } else {
    text = error_text(machine_.lua());
  }
  text += " script: " + std::string(name);
  if (error_line_ > 0) text += ", on @user_script:" + std::to_string(error_line_);
  return text + ".";
}

// The collector works only as scripts allocate, so after a large one it might not run for long.
void Interpreter::tidy_up() {
  lua_settop(machine_.lua(), kHandlerSlot);
  if (!machine_.has_much_garbage()) return;
  set_array(kKeysNameSlot, {});
  set_array(kArgvNameSlot, {});
  machine_.collect();
}

}  // namespace venn::scripting
