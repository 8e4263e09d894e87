#include <gmock/gmock.h>

#include "scripting/fixture.h"
#include "venn/scripting/chunk.h"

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

TEST_F(Sandbox, LoadsNoBytecode) {
  const std::string dump = "local code = string.dump(function() end) ";
  for (const char* load : {"loadstring(code)", "load(code:gmatch('.'))"})
    EXPECT_THAT(run(dump + "return select(2, " + load + ")"), HasSubstr("unexpected symbol"));
  const std::string bulk = run(dump + "return code");
  EXPECT_THAT(run(bulk.substr(bulk.find('\x1b'))), StartsWith("!ERR Error compiling"));
}

// CVE-2025-49844. An empty first piece makes Lua call the reader again from inside the parser.
TEST_F(Sandbox, CollectsNothingWhileItParses) {
  EXPECT_EQ(run("local calls = 0 "
                "load(function() calls = calls + 1 collectgarbage() end) return calls"),
            ":1\r\n");
  EXPECT_EQ(run("local source = {} for i = 1, 2e4 do source[i] = 'x = \"' .. i .. '\"' end "
                "source = table.concat(source, ' ') collectgarbage() "
                "local weak = setmetatable({{}}, {__mode = 'v'}) "
                "collectgarbage('setstepmul', 1e6) loadstring(source) return #weak"),
            ":1\r\n");
}

// CVE-2025-46819
TEST_F(Sandbox, RefusesAChunkThatCouldOverflowTheLexer) {
  memory_limit = size_t{2} << 30;
  EXPECT_THAT(run("return [" + std::string(kMaxChunkSize, '=')), HasSubstr("larger than 256 MiB"));
}

TEST_F(Sandbox, BoundsItsWorkOnNestedBrackets) {
  const auto with_comments = [&](const std::string& count) {
    return run("return assert(loadstring(('--[[ [[ ]] '):rep(" + count + ") .. 'return 1'))()");
  };
  EXPECT_EQ(with_comments("100"), ":1\r\n");
  EXPECT_THAT(with_comments("1e5"), HasSubstr("nesting of [[...]]"));
}

// CVE-2025-46817
TEST_F(Sandbox, UnpacksNoRangeThatOverflows) {
  for (const std::string range : {"0, 2^31 - 1", "-2^31, 2^31 - 1", "-2^31, -2", "1, 2^31 - 1"})
    EXPECT_THAT(run("unpack({1, 2, 3}, " + range + ")"), HasSubstr("too many results")) << range;
}

// CVE-2024-31449
TEST_F(Sandbox, WritesAtMostEightHexDigits) {
  for (const std::string width : {"-2^31", "2^31", "'-2147483648'", "2^32 + 2^31"})
    EXPECT_EQ(run("return bit.tohex(171, " + width + ")"), "$8\r\n000000AB\r\n") << width;
}

// CVE-2014-5461, which Debian has patched.
TEST_F(Sandbox, MakesRoomForTheParametersOfAVarargFunction) {
  EXPECT_EQ(
      run("local f = loadstring('return function(' .. ('p, '):rep(190) .. '...) "
          "local a = ... return 1 end')() "
          "local n = 0 for i = 1, 1000 do n = n + coroutine.wrap(function() return (f()) end)() "
          "end return n"),
      ":1000\r\n");
}

TEST_F(Sandbox, RefusesAPatternThatWouldOverflowTheStack) {
  for (const std::string name : {"find", "match", "gmatch", "gfind", "gsub"}) {
    EXPECT_THAT(run("string." + name + "(('a'):rep(3e5), ('a?'):rep(3e5), nil)"),
                HasSubstr("pattern too complex"))
        << name;
  }
  EXPECT_EQ(run("return #('a'):rep(5000):match(('a?'):rep(5000))"), ":5000\r\n");
}

// CVE-2025-46818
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
           "rawset(getmetatable(''), '__add', error)",
           "setmetatable(getmetatable(''), {})",
           "rawset(math, 1, 1)",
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
           "xpcall(spin, spin)",
           "error(setmetatable({}, {__index = spin}))",
           "coroutine.resume(coroutine.create(spin)) return 1",
           "local function f(d) for i = 1, d do coroutine.wrap(f)(d - 1) end end f(20)",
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
           "assert(load(f))",
           "return 1 + setmetatable({}, {__index = f}).x",
       }) {
    EXPECT_THAT(run(std::string("local function f() ") + step + " end f()"),
                HasSubstr("stack overflow"))
        << step;
  }
  EXPECT_THAT(run("return cmsgpack.unpack(string.rep('\\145', 1e6))"), HasSubstr("stack overflow"));
  const std::string json = "cjson.encode_max_depth(1e9) cjson.decode_max_depth(1e9) ";
  EXPECT_THAT(run(json + "cjson.decode(string.rep('[', 1e6))"), HasSubstr("too many nested"));
  EXPECT_THAT(run(json + "local t = {} t[1] = t cjson.encode(t)"), HasSubstr("excessive nesting"));
}

TEST_F(Sandbox, BoundsMemoryAndGetsItBack) {
  const std::string doubling = "local t = {string.rep('x', 999)} for i = 1, 15 do t = {t, t} end ";
  for (const std::string& hog : {
           std::string("local t = {} for i = 1, 1e9 do t[i] = i end"),
           std::string("local t while true do t = {t} end"),
           std::string("local s = 'x' while true do s = s .. s end"),
           std::string("return string.rep('x', 1e9)"),
           doubling + "return cmsgpack.pack(t)",
           doubling + "return cjson.encode(t)",
           std::string("local json = cjson.new() json.encode_sparse_array(false, 0) "
                       "return json.encode({[2e9] = 1})"),
           std::string("return cjson.decode('[' .. ('{},'):rep(1e6) .. '1]')"),
           std::string("local s = (' '):rep(1e5) assert(load(function() return s end))"),
       }) {
    EXPECT_THAT(run(hog), HasSubstr("not enough memory")) << hog;
    EXPECT_EQ(run("return #string.rep('x', 1e6)"), ":1000000\r\n") << hog;
  }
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

TEST_F(Sandbox, TurnsAnExceptionIntoAnError) {
  host.is_out_of_memory = true;
  EXPECT_THAT(run("return select(2, coroutine.resume(coroutine.create(function() "
                  "redis.call('ping') end)))"),
              HasSubstr("not enough memory"));
}

class DeprecatedFunctions : public ScriptTest {
 protected:
  DeprecatedFunctions() : ScriptTest(DeprecatedApi::kEnabled) {}
};

TEST_F(DeprecatedFunctions, GiveNoLaterScriptOtherGlobals) {
  EXPECT_EQ(run("setfenv(0, {redis = 5}) return loadstring('return redis')()"), ":5\r\n");
  EXPECT_EQ(run("return type(redis)"), "$5\r\ntable\r\n");
}

TEST_F(DeprecatedFunctions, RunNoFinalizer) {
  EXPECT_EQ(run("local calls = 0 "
                "getmetatable(newproxy(true)).__gc = function() calls = calls + 1 end "
                "collectgarbage() collectgarbage() return calls"),
            ":0\r\n");
}

}  // namespace
}  // namespace venn::scripting
