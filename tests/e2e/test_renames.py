"""rename-command."""

import pytest

from harness.resp import Error, Null, encode

RENAMES = """
rename-command FLUSHDB ""
rename-command flushall Wipe
rename-command SADD add
rename-command SPOP draw
rename-command SREM ""
rename-command CONFIG settings
rename-command HSET ""
"""


@pytest.fixture
def conf(servers):
    def write(text=RENAMES):
        path = servers.folder() / "venn.conf"
        path.write_text(text)
        return path

    return write


def test_only_the_new_name_works(servers, conf):
    client = servers.start(conf()).client()
    assert client("ADD", "s", "a") == 1
    for old in ("FLUSHDB", "flushall", ""):
        assert client.error(old).startswith("ERR unknown command")
        assert "Unknown Redis command" in client.error("EVAL", "return redis.call(ARGV[1])", 0, old)
    client.write(encode("add", "s", "b") + encode("sadd", "s", "c"))
    assert client.read() == 1
    assert isinstance(client.read(), Error)
    assert client("EVAL", "return redis.call('add', 's', 'd')", 0) == 1
    assert client("settings", "GET", "timeout") == [b"timeout", b"0"]
    assert client("COMMAND", "INFO", "flushdb") == [Null.BULK]
    assert b"flushdb" not in client("COMMAND", "LIST")
    assert client("COMMAND", "GETKEYS", "add", "s", "a") == [b"s"]

    client("ACL", "SETUSER", "u", "on", "nopass", "~*", "+@all", "-flushall")
    client("AUTH", "u", "any")
    assert client.error("wipe") == "NOPERM User u has no permissions to run the 'flushall' command"
    assert client("SCARD", "s") == 3


def write_under_new_names(client):
    client.pipeline([("add", "old", "a"), ("WIPE",), ("MULTI",), ("add", "s", 1, 2, 3), ("EXEC",)])
    client("EVAL", "return redis.call('add', 's', 4)", 0)


@pytest.mark.venn_only
def test_log_and_replicas_replay_whatever_their_own_renames(servers, conf):
    path = conf()
    primary = servers.start(path, appendonly="yes")
    replicas = [servers.replica_of(primary, conf()), servers.replica_of(primary, kind="redis")]
    client = primary.client()
    write_under_new_names(client)
    client("draw", "s")  # which is logged as the disabled SREM
    assert client("WAIT", 2, 0) == 2
    left = client("SMEMBERS", "s")

    def assert_has_the_data(server):
        assert server.client().pipeline([("KEYS", "*"), ("SMEMBERS", "s")]) == [[b"s"], left]

    for replica in replicas:
        assert_has_the_data(replica)
    assert primary.log.count("by their original names") == 1
    client("settings", "REWRITE")
    primary.restart()
    assert primary.client().error("FLUSHALL").startswith("ERR unknown command")
    assert_has_the_data(primary)
    path.write_text("")
    primary.restart()
    assert_has_the_data(primary)


@pytest.mark.venn_only
def test_new_names_are_understood_in_redis_s_stream_and_log(servers, conf):
    redis = servers.start(conf(), kind="redis", appendonly="yes")
    replica = servers.replica_of(redis, conf())
    client = redis.client()
    write_under_new_names(client)
    assert client("WAIT", 1, 0) == 1
    assert redis.stop() == 0
    for venn in (replica, servers.start(conf(), dir=redis.dir, appendonly="yes")):
        assert venn.client().pipeline([("KEYS", "*"), ("SCARD", "s")]) == [[b"s"], 4]


@pytest.mark.venn_only
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("FLUSHAL ''", "no such command"),
        ("KEYS get", "another command's"),
        ("KEYS", "wrong number"),
        ("FLUSHALL ''\nrename-command FLUSHDB flushall", "another command's original"),
    ],
)
def test_mistake_stops_the_start(servers, conf, words, cause):
    log = servers.refuse(conf(f"\nrename-command {words}\n"))
    assert f"venn.conf:{1 + len(words.splitlines())}" in log
    assert cause in log
