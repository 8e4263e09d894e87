#include "venn/scripting/sandbox.h"

#include "venn/scripting/dialect.h"

namespace venn::scripting {
namespace {

// Runs among the standard libraries, and returns the globals of scripts and their read-only view.
// It is in Lua because LuaJIT runs these small wrappers faster than it would call C.
constexpr std::string_view kSandboxSource = R"lua(
local added, load_source = ...
local error, next, pairs, pcall, rawget, select, type = error, next, pairs, pcall, rawget, select, type

-- Lua has no read-only tables, so scripts get empty views. The functions that pass by a
-- metatable are wrapped below.
local behind = {}
local kReadOnly = "Attempt to modify a readonly table"
local function refuse_write() error(kReadOnly, 2) end

local function view_of(contents, shown_metatable)
  local view = setmetatable({}, {
    __index = contents, __newindex = refuse_write, __metatable = shown_metatable or false})
  behind[view] = contents
  return view
end

local function unless_read_only(write)
  return function(...)
    if behind[(...)] then error(kReadOnly, 0) end
    return write(...)
  end
end

local function pick(library, names)
  local picked = {}
  for name in names:gmatch("%S+") do picked[name] = library[name] end
  return picked
end

local globals = pick(_G, [[_VERSION assert collectgarbage error gcinfo getmetatable ipairs rawequal
  select tonumber type unpack]])
globals.rawset = unless_read_only(rawset)
globals.setmetatable = unless_read_only(setmetatable)

function globals.rawget(t, ...) return rawget(behind[t] or t, ...) end
local function next_in_view(t, key) return next(behind[t] or t, key) end
globals.next = next_in_view
function globals.pairs(t)
  if behind[t] then return next_in_view, t, nil end
  return pairs(t)
end

-- As its own __tostring, LuaJIT's would call itself for ever, with no instruction for a hook.
local tostring = tostring
function globals.tostring(...)
  if select("#", ...) == 0 then error("bad argument #1 to 'tostring' (value expected)", 2) end
  return (tostring(...))
end

-- A script that catches a command's error gets its text.
local function with_error_text(ok, ...)
  if ok then return ok, ... end
  local problem = ...
  local text = type(problem) == "table" and rawget(problem, "err")
  if type(text) == "string" then return false, text end
  return false, problem
end
function globals.pcall(...) return with_error_text(pcall(...)) end

-- LuaJIT runs the handler of an error from a hook with hooks off, where nothing could stop it.
-- This one runs once the stack has unwound.
local function handled(handler, ok, ...)
  if ok then return ok, ... end
  return false, (select(2, pcall(handler, ...)))
end
function globals.xpcall(body, handler) return handled(handler, pcall(body)) end

function globals.loadstring(source, name) return load_source(source, name) end
function globals.load(reader, name)
  if type(reader) ~= "function" then
    error("bad argument #1 to 'load' (function expected, got " .. type(reader) .. ")", 2)
  end
  local pieces = {}
  for piece in reader do
    if piece == "" then break end
    pieces[#pieces + 1] = piece
  end
  return load_source(table.concat(pieces), name or "=(load)")
end

-- Chained C functions could recurse with no Lua instruction at which to check the C stack.
local function from_lua_function(create)
  return function(body)
    if type(body) ~= "function" then return create(body) end
    return create(function(...) return body(...) end)
  end
end

local libraries = added
libraries.bit = pick(bit, "arshift band bnot bor bswap bxor lshift rol ror rshift tobit tohex")
libraries.coroutine = pick(coroutine, "resume running status yield")
libraries.coroutine.create = from_lua_function(coroutine.create)
libraries.coroutine.wrap = from_lua_function(coroutine.wrap)
libraries.math = math
libraries.math.mod = math.fmod
libraries.os = pick(os, "clock")
libraries.string = string
libraries.string.gfind = string.gmatch
libraries.table = pick(table, "concat foreach foreachi getn maxn remove sort")
libraries.table.insert = unless_read_only(table.insert)
for name, library in pairs(libraries) do globals[name] = view_of(library) end
globals.server = globals.redis  -- Valkey's name for it

getmetatable("").__metatable = view_of({__index = globals.string})
setmetatable(globals, {__index = function(_, name)
  error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'", 2)
end})
globals._G = view_of(globals, view_of({}))
return globals, globals._G
)lua";

int sandbox_load_source(lua_State* lua) {
  const std::string_view source = text_argument(lua, 1);
  if (load_source(lua, source, luaL_optstring(lua, 2, lua_tostring(lua, 1)))) return 1;
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

}  // namespace

void build_sandbox(lua_State* lua, Bridge& bridge, ScriptRandom& random) {
  // The compiler stays off as long as the `jit` library is not opened. Compiled loops skip hooks.
  for (const lua_CFunction open :
       {luaopen_base, luaopen_string, luaopen_table, luaopen_math, luaopen_os, luaopen_bit}) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 0);
  }
  lua_getglobal(lua, "math");
  add_random_functions(lua, random);
  lua_pop(lua, 1);

  luaL_loadbuffer(lua, kSandboxSource.data(), kSandboxSource.size(), "=sandbox");
  lua_newtable(lua);
  push_redis_library(lua, bridge);
  lua_setfield(lua, -2, "redis");
  push_json_library(lua);
  lua_setfield(lua, -2, "cjson");
  push_message_pack_library(lua);
  lua_setfield(lua, -2, "cmsgpack");
  push_struct_library(lua);
  lua_setfield(lua, -2, "struct");
  lua_pushcfunction(lua, sandbox_load_source);
  lua_call(lua, 2, 2);
  lua_replace(lua, LUA_GLOBALSINDEX);
}

}  // namespace venn::scripting
