"""Files and DUMP payloads move between Venn and its peers."""

import pytest

from harness.data import contents, fill
from harness.resp import Error
from harness.servers import await_info

directions = pytest.mark.parametrize(
    ("source", "target"),
    [
        ("redis", "venn"),
        ("venn", "redis"),
        pytest.param("redis7", "venn", marks=pytest.mark.venn_only),
        pytest.param("venn", "redis7", marks=pytest.mark.venn_only),
        pytest.param("valkey", "venn", marks=pytest.mark.venn_only),
        pytest.param("venn", "valkey", marks=pytest.mark.venn_only),
    ],
)

FOREIGN_VALUES = {
    "list": [("RPUSH", "alien", "a", 1), ("RPUSH", "alien", *range(5000))],
    "stream": [
        ("XADD", "alien", "*", "field", "value"),
        ("XGROUP", "CREATE", "alien", "group", 0),
        ("XREADGROUP", "GROUP", "group", "reader", "STREAMS", "alien", ">"),
    ],
}


@pytest.fixture
def filled(servers):
    def start(kind, **settings):
        server = servers.start(kind=kind, **settings)
        fill(server.client())
        return server

    return start


@directions
@pytest.mark.parametrize("policy", ["noeviction", "allkeys-lru"])  # LRU adds idle times to a file.
def test_snapshot(servers, filled, source, target, policy):
    old = filled(source, maxmemory_policy=policy)
    if source == "venn":
        old.client()("CONFIG", "SET", "snapshot-format", "rdb")
    old.client()("SAVE")
    assert contents(servers.start(kind=target, dir=old.dir)) == contents(old)


@directions
def test_dump_and_restore(servers, filled, source, target):
    old, new = filled(source), servers.start(kind=target)
    reader, writer = old.client(), new.client()
    for database in (0, 9):
        reader("SELECT", database)
        writer("SELECT", database)
        for key in reader.scan("SCAN"):
            deadline, payload = reader.pipeline([("PEXPIRETIME", key), ("DUMP", key)])
            writer("RESTORE", key, max(deadline, 0), payload, "ABSTTL")
    assert contents(new) == contents(old)


def test_restore_refuses_damage_and_existing_keys(client):
    client("SADD", "s", "a", "b")
    payload = client("DUMP", "s")
    assert client.error("RESTORE", "s", 0, payload).startswith("BUSYKEY")
    for length in range(len(payload)):
        assert isinstance(client.ask("RESTORE", "t", 0, payload[:length]), Error)
    assert client("RESTORE", "s", 0, payload, "REPLACE") == "OK"


@pytest.mark.venn_only
@pytest.mark.parametrize("peer", ["redis", "valkey"])
@pytest.mark.parametrize("kind", FOREIGN_VALUES)
def test_foreign_type(servers, filled, peer, kind):
    old = filled(peer)
    expected = contents(old)
    client, path = old.client(), old.dir / "dump.rdb"

    def names_type(log):  # The folder is named after the test, and so after the type too.
        return kind in log.replace(str(old.dir), "")

    for command in FOREIGN_VALUES[kind]:  # Each leaves the value in another form.
        client.pipeline([command, ("SAVE",)])
        original = path.read_bytes()

        refusal = servers.refuse(dir=old.dir)
        assert "alien" in refusal
        assert names_type(refusal)

        new = servers.start(dir=old.dir, skip_foreign_types="yes")
        assert names_type(new.log)
        assert contents(new) == expected
        new.client().error("SAVE")
        new.client().error("RESTORE", "alien", 0, client("DUMP", "alien"))
        assert new.stop() == 0
        assert path.read_bytes() == original


@pytest.fixture
def redis_log(filled):
    """Gives a folder with the base and increments that Redis left, and the data in them."""
    old = filled("redis", appendonly="yes")
    client = old.client()
    client("BGREWRITEAOF")
    await_info(client, aof_rewrite_in_progress=0)
    client.pipeline([("SPOP", "set:dense", 10), ("SET", "new", "v", "EX", 10_000)])
    client.pipeline([("MULTI",), ("DEL", "bitmap"), ("INCR", "string:int8"), ("EXEC",)])
    expected = contents(old)
    assert old.stop() == 0
    return old.dir, expected


def test_append_only_folder_of_redis_is_read(servers, redis_log):
    folder, expected = redis_log
    server = servers.start(dir=folder, appendonly="yes")
    assert contents(server) == expected
    server.client()("SADD", "after", "a")
    expected = contents(server)
    server.restart()
    assert contents(server) == expected


@pytest.mark.venn_only
def test_append_only_folder_of_redis_is_never_ignored(servers, redis_log):
    folder, _ = redis_log
    assert "appendonlydir" in servers.refuse(dir=folder, appendonly="no")
