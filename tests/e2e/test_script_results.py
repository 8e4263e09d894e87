"""A script gives the bytes that it gives on Redis, whatever ran before it."""

import json
import random
from pathlib import Path

import pytest

# Lua's conversion to a reply would lose nils, fractions and fields.
SPELL_OUT = """
local function spell(value)
  if type(value) == 'number' then return ('%.17g'):format(value) end
  if type(value) == 'string' then return '"' .. value .. '"' end
  if type(value) == 'function' then return 'function' end
  if type(value) ~= 'table' then return tostring(value) end
  local fields = {}
  for k, v in pairs(value) do fields[#fields + 1] = spell(k) .. '=' .. spell(v) end
  return '{' .. table.concat(fields, ' ') .. '}'
end
local function spell_all(...)
  local values = {...}
  for i = 1, select('#', ...) do values[i] = spell(values[i]) end
  return values
end
"""

DEPRECATED = [
    "= getfenv() == _G, getfenv(0) == _G, getfenv(redis.call) == _G, getfenv(pcall) == _G",
    "= setfenv(function() return x end, {x = 5})()",
    "= setfenv(redis.call, {})",
    "= setfenv(pcall, {})",
    "= getfenv(99)",
    "getfenv(0).x = 1",
    "local type = type setfenv(1, {}) x = 1 return type(redis)",
    "= type(newproxy()), getmetatable(newproxy(false)), getmetatable(newproxy(true))",
    "local a = newproxy(true) getmetatable(a).__len = function() return 3 end return #newproxy(a)",
    "= newproxy(newproxy())",
    "= newproxy({})",
    "= cjson.encode(newproxy())",
]


def source_of(line):
    if line.startswith("="):
        line = f"{SPELL_OUT} return spell_all({line[1:]})"
    return line.replace("⏎", "\n")


def outcome(client, line):
    client("CONFIG", "RESETSTAT")
    reply = client.ask("EVAL", source_of(line), 1, "key", "argument", 2)
    has_failed = "failed_calls=0" not in client.info("commandstats")["cmdstat_eval"]
    return repr((reply, client.info("errorstats"), has_failed))


def assert_same_outcomes(ours, theirs, lines):
    differences = []
    for line in lines:
        outcomes = [outcome(client, line) for client in (ours, theirs)]
        if outcomes[0] != outcomes[1]:
            differences.append("\n  ".join([line, *outcomes]))
    assert not differences, "\n".join(differences)


@pytest.fixture
def start_redis(servers, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")  # Redis compares strings as its environment's locale says.
    return lambda **settings: servers.start(kind="redis", **settings)


def test_replies_and_error_counts_match_redis(servers, start_redis, protocol):
    lines = Path(__file__).with_name("scripts.txt").read_text().splitlines()
    scripts = [line for line in lines if line and not line.startswith("--")]
    assert_same_outcomes(servers.start().client(protocol), start_redis().client(protocol), scripts)


def test_the_deprecated_functions_match_redis(servers, start_redis):
    ours, theirs = (
        start(lua_enable_deprecated_api="yes").client() for start in (servers.start, start_redis)
    )
    assert_same_outcomes(ours, theirs, DEPRECATED)


def random_text(draw):
    size = draw.choice([1, 4, 9, 31, 32, 36, 200])
    return "".join(draw.choices('abcdefgh0123-:/"\\]é\n', k=size))


def random_value(draw, depth):
    kind = draw.randrange(6 if depth else 4)
    if kind == 4:
        return [random_value(draw, depth - 1) for _ in range(draw.randrange(6))]
    if kind == 5:
        return random_document(draw, depth - 1)
    number = draw.uniform(-1, 1) * 10 ** draw.randrange(-8, 18)
    return [random_text(draw), number, round(number), draw.choice([True, False, None])][kind]


def random_document(draw, depth=2):
    return {random_text(draw): random_value(draw, depth) for _ in range(draw.randrange(12))}


@pytest.mark.parametrize(
    "member",
    [
        "cjson.encode(cjson.decode(ARGV[2]))",
        "cmsgpack.pack(cmsgpack.unpack(cmsgpack.pack(cjson.decode(ARGV[2]))))",
        "cjson.decode_array_with_array_mt(true) and cjson.encode(cjson.decode(ARGV[2]))",
    ],
)
def test_a_script_removes_the_members_that_it_added_on_redis(servers, start_redis, member):
    draw = random.Random(1)
    documents = [json.dumps(random_document(draw)) for _ in range(200)]
    script = f"return redis.call(ARGV[1], 's', {member})"
    theirs, ours = start_redis().client(), servers.start().client()
    theirs.pipeline([("EVAL", script, 0, "SADD", document) for document in documents])
    assert ours("SADD", "s", *theirs("SMEMBERS", "s")) > 150
    for document in reversed(documents):
        ours("EVAL", script, 0, "SREM", document)
        ours("EVAL", "collectgarbage()", 0)
    assert ours("SMEMBERS", "s") == []


@pytest.mark.venn_only
def test_an_error_stays_on_one_line(client):
    assert client.error("EVAL", "error('two\\r\\n+lines', 0)", 0).startswith("ERR two  +lines")


@pytest.mark.venn_only
def test_scripts_cannot_invent_error_codes_without_end(client):
    for n in [*range(200)] * 2:
        client.error("EVAL", "return {err = ARGV[1]}", 0, f"E{n} x")
    counts = client.info("errorstats")
    assert len(counts) == 129
    assert counts["errorstat_E0"] == "count=2"
    assert counts["errorstat_ERRORSTATS_OVERFLOW"] == "count=144"
