"""Lua scripts: their effects, and what a slow one does to others."""

import hashlib

import pytest

from harness.data import assert_replicated, contents
from harness.poll import until
from harness.resp import Error, Null, encode

FOREVER = "while true do pcall(function() while true do end end) end"


def test_read_only_forms_refuse_writes(client):
    client("SADD", "s", "a")
    sha = client("SCRIPT", "LOAD", "return redis.call(ARGV[1], KEYS[1])")
    assert client("EVALSHA_RO", sha, 1, "s", "SCARD") == 1
    assert "not allowed from read-only scripts" in client.error("EVALSHA_RO", sha, 1, "s", "DEL")
    assert "write flag using *_ro" in client.error("EVAL_RO", "#!lua\nreturn 1", 0)


def test_a_reply_of_many_chunks_reaches_the_script(client):
    client("SADD", "s", *(f"user:{n}" for n in range(30_000)))
    members = client("EVAL", "return redis.call('SMEMBERS', 's')", 0)
    assert members == client("SMEMBERS", "s")


@pytest.mark.venn_only
def test_venns_own_commands_run_and_others_say_why_not(client):
    client.pipeline([("SADD", "a", 1, 2), ("SADD", "b", 2)])
    assert client("EVAL", "return redis.call('SQUERY', 'k1 - k2', 2, 'a', 'b')", 0) == [b"1"]
    assert "has no lists" in client.error("EVAL", "redis.call('LPUSH', 'l', 1)", 0)
    error = client.error("GEOADD", "g", 1, 1, "a")
    assert error.startswith("ERR unknown command 'GEOADD'")
    assert error.endswith("has no geospatial commands: see docs/works-with.md")
    assert "has no blocking pops" in client.error("BZPOPMIN", "z", 0)
    assert "has no functions" in client.error("FUNCTION", "LOAD", "x")
    assert "has no functions" in client.error("FCALL", "f", 0)


@pytest.mark.parametrize("replica_kind", ["venn", "redis", "valkey"])
def test_effects_reach_the_log_and_replicas(servers, replica_kind):
    primary = servers.start(appendonly="yes")
    replica = servers.replica_of(primary, kind=replica_kind)
    client = primary.client()
    script = """
        for i = 1, 50 do redis.call('SADD', 'drawn', math.random(1e6)) end
        redis.call('SET', 'winner', redis.call('SPOP', 'drawn'), 'EX', 1000, 'IFNE', '')
        redis.call('SELECT', 3)
        redis.call('INCREX', 'spent', 'BYFLOAT', 0.1, 'EX', 1000)
        redis.call('MSETEX', 2, 'a', 1, 'b', 2, 'EX', 1000)
        redis.call('DELEX', 'a', 'IFEQ', 1)
        error('late')"""
    assert "late" in client.error("EVAL", script, 0)
    assert client("SCARD", "drawn") > 40
    assert_replicated(primary, replica)
    assert replica.client().info("commandstats")["cmdstat_exec"].startswith("calls=1,")
    expected = contents(primary)
    primary.restart()
    assert contents(primary) == expected


def test_set_repl_chooses_where_effects_go(servers):
    primary = servers.start(appendonly="yes")
    replica = servers.replica_of(primary)
    client = primary.client()
    script = """
        for _, target in ipairs({'ALL', 'AOF', 'NONE', 'REPLICA'}) do
          redis.set_repl(redis['REPL_' .. target])
          redis.call('SADD', 'got', target)
        end"""
    client.pipeline([("EVAL", script, 0), ("SADD", "got", "later"), ("WAIT", 1, 0)])
    assert set(replica.client()("SMEMBERS", "got")) == {b"ALL", b"REPLICA", b"later"}
    primary.restart()
    assert set(primary.client()("SMEMBERS", "got")) == {b"ALL", b"AOF", b"later"}


def test_a_replica_runs_scripts_that_do_not_write(servers):
    primary = servers.start()
    primary.client()("SADD", "s", "a")
    client = servers.replica_of(primary).client()
    assert client("EVAL", "return redis.call('SCARD', 's')", 0) == 1
    assert client.error("EVAL", "return redis.call('DEL', 's')", 0).startswith("READONLY")
    assert client.error("EVAL", "#!lua\nreturn 1", 0).startswith("READONLY")
    assert client("EVAL", "#!lua flags=no-writes\nreturn 1", 0) == 1


def test_full_memory_stops_a_script_only_before_its_first_write(client):
    client("CONFIG", "SET", "maxmemory", 1)
    grow = "return redis.call('SADD', 's', 'a')"
    assert client.error("EVAL", grow, 0).startswith("OOM")
    assert client.error("EVAL", "#!lua\nreturn 1", 0).startswith("OOM")
    assert client("EVAL", "return redis.call('SCARD', 's')", 0) == 0
    assert client("EVAL", f"redis.call('DEL', 's') {grow}", 0) == 1
    assert client("EVAL", f"#!lua flags=allow-oom\n{grow}", 0) == 0


@pytest.mark.venn_only
def test_a_scripts_memory_does_not_count_as_data(client):
    script = """
        local t = {} for i = 1, 2e5 do t[i] = {i} end
        return redis.call('INFO', 'memory'):match('used_memory:(%d+)') + 0"""
    before = int(client.info("memory")["used_memory"])
    assert client("EVAL", script, 0) < before + 1_000_000
    assert int(client.info("memory")["used_memory_lua"]) > 10_000_000


def old_log(folder, *commands):
    """Writes the single append-only file of Redis 6 and before."""
    (folder / "appendonly.aof").write_bytes(b"".join(encode(*command) for command in commands))
    return {"dir": folder, "appendonly": "yes"}


@pytest.mark.venn_only
def test_an_old_log_of_scripts_replays(servers):
    add = "redis.call('SADD', KEYS[1], ARGV[1])"
    settings = old_log(
        servers.folder(),
        ("EVAL", add, 1, "s", "a"),
        ("EVALSHA", hashlib.sha1(add.encode()).hexdigest(), 1, "s", "b"),
        ("EVAL", f"{add} redis.call('INCR', 's')", 1, "s", "c"),
    )
    assert set(servers.start(**settings).client()("SMEMBERS", "s")) == {b"a", b"b", b"c"}


@pytest.mark.venn_only
def test_an_old_log_whose_script_needs_a_list_is_refused(servers):
    script = "redis.call('SADD', 's', 1) redis.pcall('LPUSH', 'l', 1)"
    assert "LPUSH" in servers.refuse(**old_log(servers.folder(), ("EVAL", script, 0)))


def start_slow(server, *requests):
    """Returns the connection that runs the script, and another that has been told of it."""
    runner, other = server.client(), server.client()
    other("CONFIG", "SET", "busy-reply-threshold", 10)
    runner.write(b"".join(encode(*request) for request in requests))
    until(lambda: str(other.ask("PING")).startswith("BUSY"), "the script to be slow")
    return runner, other


@pytest.mark.parametrize("script", [FOREVER, "while true do redis.pcall('KEYS', '*') end"])
def test_script_kill_ends_a_slow_script(server, script):
    runner, other = start_slow(server, ("EVAL", script, 0), ("ECHO", "next"))
    runner.write(encode("ECHO", "x" * 100_000))
    assert server.client(3).error("GET", "a").startswith("BUSY")
    assert other("SCRIPT", "KILL") == "OK"
    assert runner.read().startswith("ERR Script killed by user")
    assert [runner.read(), len(runner.read())] == [b"next", 100_000]
    assert other.error("SCRIPT", "KILL").startswith("NOTBUSY")


def test_a_slow_script_outlives_its_client(server):
    runner, other = start_slow(server, ("MULTI",), ("EVAL", FOREVER, 0), ("INCR", "n"), ("EXEC",))
    runner.close()
    assert other.error("PING").startswith("BUSY")
    other("SCRIPT", "KILL")
    until(lambda: other.ask("GET", "n") == b"1", "the transaction to finish")


def test_a_script_that_has_written_ends_only_with_the_server_and_leaves_nothing(servers):
    server = servers.start(appendonly="yes")
    server.client()("SET", "before", 1)
    _, other = start_slow(server, ("EVAL", f"redis.call('SET', 'half', 1) {FOREVER}", 0))
    assert other.error("SCRIPT", "KILL").startswith("UNKILLABLE")
    assert other.error("SHUTDOWN").startswith("BUSY")
    other.last_words(encode("SHUTDOWN", "NOSAVE"))
    assert server.wait() == 0
    server.start()
    assert server.client()("MGET", "before", "half") == [b"1", Null.BULK]


@pytest.mark.venn_only
def test_a_signal_ends_a_slow_script_that_has_not_written(servers):
    server = servers.start(save="3600 1")
    server.client()("SET", "before", 1)
    start_slow(server, ("EVAL", FOREVER, 0))
    server.restart()
    assert server.client()("GET", "before") == b"1"


def test_a_replica_keeps_its_stream_waiting_during_a_slow_script(servers):
    primary = servers.start()
    replica = servers.replica_of(primary)
    runner, other = start_slow(replica, ("EVAL", "repeat until redis.call('GET', 'late')", 0))
    primary.client()("SET", "late", 1)
    for _ in range(20):
        assert other.error("PING").startswith("BUSY")
    other("SCRIPT", "KILL")
    assert isinstance(runner.read(), Error)
    assert_replicated(primary, replica)


def test_monitor_shows_a_script_and_then_its_commands(server, client):
    monitor = server.client()
    monitor("MONITOR")
    client("EVAL", "redis.call('GET', 'a')", 0)
    assert '"EVAL"' in monitor.read()
    assert '[0 lua] "GET" "a"' in monitor.read()
