#include <gmock/gmock.h>

#include "scripting/fixture.h"

namespace venn::scripting {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Sandbox = ScriptTest;

TEST_F(Sandbox, HasNoWayToFilesModulesOrTheInterpreter) {
  for (const std::string name :
       {"io", "require", "package", "module", "dofile", "loadfile", "debug", "ffi", "jit", "print",
        "getfenv", "setfenv", "newproxy"}) {
    EXPECT_THAT(run("return " + name), HasSubstr("nonexistent global variable '" + name + "'"));
  }
  EXPECT_EQ(run("local n = 0 for _ in pairs(os) do n = n + 1 end return n"), ":1\r\n");
}

TEST_F(Sandbox, LoadsNeitherBytecodeNorForeignNumbers) {
  EXPECT_EQ(run("return loadstring(string.dump(function() end)) == nil"), ":1\r\n");
  EXPECT_THAT(run("\x1bLJ\x02"), StartsWith("!ERR Error compiling"));
  for (const std::string number : {"1LL", "0x1ull", "2i", "1.5I", ".5i", "1e+2i", "1.i", "1.e2i"}) {
    EXPECT_THAT(run("return " + number), HasSubstr("malformed number")) << number;
    EXPECT_EQ(run("return loadstring('return " + number + "') == nil"), ":1\r\n") << number;
  }
}

TEST_F(Sandbox, LetsNoScriptChangeWhatTheNextOneSees) {
  for (const char* attempt : {
           "x = 1",
           "redis = 1",
           "redis.call = 1",
           "_G.x = 1",
           "rawset(_G, 'x', 1)",
           "rawset(cjson, 'encode', 1)",
           "table.insert(string, 1)",
           "setmetatable(_G, nil)",
           "getmetatable(_G).__index = nil",
           "getmetatable('').__index = nil",
           "getmetatable('').__index.len = nil",
           "select(2, pairs(math)).pi = 3",
           "rawget(_G, 'math').pi = 3",
           "loadstring('x = 1')()",
           "coroutine.wrap(function() x = 1 end)()",
       }) {
    EXPECT_THAT(run(attempt), HasSubstr("Attempt to modify a readonly table")) << attempt;
  }
}

TEST_F(Sandbox, EndsLoopsThatCatchErrors) {
  for (const char* loop : {
           "spin()",
           "while true do pcall(spin) end",
           "while true do xpcall(spin, spin) end",
           "while true do coroutine.resume(coroutine.create(spin)) end",
           "while true do pcall(string.gsub, 'a', 'a', spin) end",
           "while true do pcall(load, spin) end",
           "local function again() pcall(spin) return again() end again()",
       }) {
    host.checks_left = 10;
    EXPECT_THAT(run(std::string("local function spin() while true do end end ") + loop),
                StartsWith("!ERR Script killed by user"))
        << loop;
  }
  EXPECT_EQ(run("return 1"), ":1\r\n");
}

TEST_F(Sandbox, BoundsRecursion) {
  memory_limit = size_t{256} << 20;
  for (const char* step : {
           "return 1 + f()",
           "string.gsub('a', 'a', f)",
           "table.sort({1, 2}, f)",
           "coroutine.wrap(f)()",
           "tostring(setmetatable({}, {__tostring = tostring}))",
           "return 1 + setmetatable({}, {__index = f}).x",
       }) {
    EXPECT_THAT(run(std::string("local function f() ") + step + " end f()"),
                HasSubstr("stack overflow"))
        << step;
  }
  EXPECT_THAT(run("return cmsgpack.unpack(string.rep('\\145', 1e6))"), HasSubstr("stack overflow"));
  EXPECT_THAT(run("return cjson.decode(string.rep('[', 1e6))"), HasSubstr("too many nested"));
}

TEST_F(Sandbox, BoundsMemoryAndGetsItBack) {
  const std::string doubling = "local t = {string.rep('x', 999)} for i = 1, 15 do t = {t, t} end ";
  for (const std::string& hog : {
           std::string("local t = {} for i = 1, 1e9 do t[i] = i end"),
           std::string("local t while true do t = {t} end"),
           std::string("local s = 'x' while true do s = s .. s end"),
           std::string("return string.rep('x', 1e9)"),
           doubling + "return cmsgpack.pack(t)",
       }) {
    EXPECT_THAT(run(hog), HasSubstr("not enough memory")) << hog;
    EXPECT_EQ(run("return #string.rep('x', 1e6)"), ":1000000\r\n") << hog;
  }
  EXPECT_THAT(run(doubling + "return cjson.encode(t)"), HasSubstr("could be too large"));
  EXPECT_THAT(run("local json = cjson.new() json.encode_sparse_array(false, 0) "
                  "return json.encode({[2e9] = 1})"),
              HasSubstr("could be too large"));
}

TEST_F(Sandbox, DoesNotCountGarbageAgainstAScript) {
  EXPECT_EQ(run("local live = {} for i = 1, 100 do live[i] = string.rep('x', 1e5) .. i end "
                "for i = 1, 1e5 do local garbage = string.rep('y', 500) .. i end return #live"),
            ":100\r\n");
}

TEST_F(Sandbox, BoundsRepliesOfTablesThatHoldThemselves) {
  EXPECT_THAT(run("local t = {} t[1] = t return t"), HasSubstr("-ERR reached lua stack limit"));
  EXPECT_THAT(run("local t = {} t.map = {[t] = 1} return t"), HasSubstr("lua stack limit"));
  EXPECT_THROW(run("local t = {} t[1] = t t[2] = t return t"), ReplyTooLarge);
  EXPECT_EQ(run("return 1"), ":1\r\n");
}

TEST_F(Sandbox, KeepsAScriptsTextOnOneLineOfTheLog) {
  run("redis.log(redis.LOG_WARNING, 'a\\nb', 2)");
  EXPECT_EQ(host.logged, R"(Script: "a\nb 2")");
}

}  // namespace
}  // namespace venn::scripting
