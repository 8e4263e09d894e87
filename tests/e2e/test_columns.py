"""Sorted sets and hashes where they meet the rest. test_differential.py has their replies."""

import random
import shutil
import struct

import pytest

from harness import programs
from harness.data import YEAR_2100_MS, assert_replicated, contents, names, scored, valued
from harness.poll import until
from harness.servers import syncs
from harness.workload import SEED, UNPREDICTABLE, Workload

pytestmark = pytest.mark.venn_only


def on_both(servers, commands, protocol=2):
    ours, theirs = (servers.start(kind=kind).client(protocol) for kind in ("venn", "redis"))
    for command in commands:
        assert repr(ours.ask(*command)) == repr(theirs.ask(*command)), command[:8]


def test_scores_have_redis_s_digits(servers):
    """About one in a thousand of these is not spelled in the shortest way."""
    rng = random.Random(SEED)
    scores = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(8000)]
    scores += [rng.random() * 10.0 ** rng.randint(-9, 22) for _ in range(8000)]
    scores += [2.0**power for power in range(-1074, 1024)]
    pairs = [word for n, score in enumerate(scores) if score == score for word in (score, n)]
    on_both(servers, [("ZADD", "z", *pairs), ("ZRANGE", "z", 0, -1, "WITHSCORES")])


@pytest.mark.parametrize("entries", [0, 128])
def test_what_depends_on_the_encoding(servers, protocol, entries):
    lines = f"""CONFIG SET zset-max-ziplist-entries {entries}
        ZADD z -0 a 0 b 0.1 c; ZADD z CH 0 a -0 b; ZINCRBY z -0 d; ZRANGE z 0 -1 WITHSCORES
        ZUNION 1 z WEIGHTS -1 WITHSCORES; ZINTER 2 z z WEIGHTS -1 -1 WITHSCORES
        ZUNIONSTORE u 1 z WEIGHTS -1; ZMSCORE u a b; OBJECT ENCODING u; ZSCAN z 0 MATCH c
        CONFIG SET hash-max-listpack-entries {entries // 64}; HSET h a 1 b 2; OBJECT ENCODING h
        HEXPIRE h 99 FIELDS 1 a; OBJECT ENCODING h; HSET h c 3; OBJECT ENCODING h"""
    on_both(servers, [line.split() for line in lines.replace(";", "\n").splitlines()], protocol)


@pytest.mark.parametrize(
    ("fixture", "peer"),
    [
        ("redis-6.2", "redis"),
        ("redis-7.0", "redis"),
        ("redis-8.8", "redis"),
        ("valkey-9.1", "valkey"),
    ],
)
def test_files_of_the_peers_hold_what_they_do_there(servers, fixture, peer):
    folder = servers.folder()
    shutil.copy(programs.ROOT / f"tests/fixtures/{fixture}.rdb", folder / "dump.rdb")
    expected = contents(servers.start(kind=peer, dir=folder))
    assert {"hash", "zset"} <= {kind for kind, *_ in expected.values()}
    assert contents(servers.start(dir=folder, skip_foreign_types="yes")) == expected


def fill_timed(client):
    for key, fields in {"small": ["a", "b", 7], "large": [*names(600), *range(600)]}.items():
        client("HSET", key, *valued(fields))
        for n, field in enumerate(fields[::2]):
            client("HPEXPIREAT", key, YEAR_2100_MS - n, "FIELDS", 1, field)


@pytest.mark.parametrize(
    ("source", "target"),
    [("redis", "venn"), ("valkey", "venn"), *(("venn", to) for to in ("venn", "redis", "valkey"))],
)
def test_deadlines_of_fields_cross_a_link(servers, source, target):
    primary = servers.start(kind=source)
    client = primary.client()
    fill_timed(client)
    replica = servers.replica_of(primary, kind=target)
    assert_replicated(primary, replica)
    client("HSETEX", "small", "PX", 1, "FIELDS", 1, "brief", 1)
    client("HSETEX", "gone", "PX", 1, "FIELDS", 1, "brief", 1)
    client("HINCRBYFLOAT", "large", 0, 0.5)
    until(lambda: client("HLEN", "small") == 3 and not client("EXISTS", "gone"), "the expiry")
    assert_replicated(primary, replica)
    assert syncs(primary)[0] == 1


@pytest.mark.parametrize(
    ("source", "target"), [("redis", "venn"), ("valkey", "venn"), ("venn", "redis")]
)
def test_deadlines_of_fields_are_in_a_payload(servers, source, target):
    old, new = servers.start(kind=source), servers.start(kind=target)
    fill_timed(old.client())
    for key, encoding in {"small": b"listpackex", "large": b"hashtable"}.items():
        new.client()("RESTORE", key, 0, old.client()("DUMP", key))
        assert new.client()("OBJECT", "ENCODING", key) == encoding
    assert contents(new) == contents(old)


def test_redis_7_is_not_sent_deadlines_of_fields(servers, server, client):
    replica = servers.replica_of(server, kind="redis7")
    client("HSETEX", "h", "KEEPTTL", "FIELDS", 1, "f", 0)
    assert_replicated(server, replica)
    assert syncs(server)[0] == 1
    client("HSETEX", "h", "EX", 999, "FIELDS", 1, "f", 1)
    server.await_log("sent only to Redis 8 and Valkey")
    client("HPERSIST", "h", "FIELDS", 1, "f")
    assert_replicated(server, replica)


def test_valkey_8_is_not_sent_deadlines_of_fields(server, client):
    client("HSETEX", "h", "EX", 999, "FIELDS", 1, "f", 1)
    replica = server.client()
    replica("REPLCONF", "version", "8.1.3")
    assert "Valkey 9" in replica.error("PSYNC", "?", -1)


@pytest.mark.parametrize(
    ("reader", "kind"), [("redis", "redis"), ("valkey", "valkey"), ("any", "redis7")]
)
def test_a_converted_snapshot_keeps_the_deadlines_that_its_reader_can_hold(
    servers, server, client, reader, kind
):
    client("HSETEX", "h", "PXAT", YEAR_2100_MS, "FIELDS", 1, "f", 1)
    client("SADDEX", "s", "EX", 999, "MEMBERS", 1, "m")
    client("SAVE")
    folder = servers.folder()
    conversion = [programs.CHECKER, server.dir / "dump.rdb", "--for", reader]
    said = programs.run(*conversion, "--without-deadlines", folder / "dump.rdb")
    peer = servers.start(kind=kind, dir=folder).client()
    assert (peer("HGET", "h", "f"), peer("SMEMBERS", "s")) == (b"1", [b"m"])
    assert f"{2 if reader == 'any' else 1} members no longer" in said
    assert reader == "any" or peer("HPEXPIRETIME", "h", "FIELDS", 1, "f") == [YEAR_2100_MS]


@pytest.mark.parametrize("kept_in", ["venn", "rdb", "log"])
def test_random_writes_reach_a_replica_and_survive_a_restart(servers, kept_in):
    settings = {"appendonly": "yes"} if kept_in == "log" else {"snapshot_format": kept_in}
    server = servers.start(**settings)
    replica = servers.replica_of(server, kind="redis" if kept_in == "rdb" else "venn")
    client = server.client()
    for command in Workload(f"{SEED}/{kept_in}").commands(2000):
        if command[0][:1] in b"ZH" and command[0] not in UNPREDICTABLE:
            client.ask(*command)
    fill_timed(client)
    assert_replicated(server, replica)
    assert syncs(server)[0] == 1
    expected = contents(server)
    if kept_in != "log":
        client("SAVE")
    server.restart()
    assert contents(server) == expected


@pytest.mark.parametrize("kind", ["venn", "redis"])
def test_a_range_of_texts_among_unequal_scores_replicates(servers, server, client, kind):
    """The primary is left with a skiplist, and the replica loads a listpack."""
    client("ZADD", "a", 1, "z", 2, "a", 3, "m", 4, "b", 5, "y", 9, "x" * 70)
    client("ZREM", "a", "x" * 70)
    replica = servers.replica_of(server, kind=kind)
    client("ZADD", "emptied", 1, "a")
    assert client("ZRANGESTORE", "emptied", "a", "+", "-", "BYLEX") == 0
    assert client("ZRANGESTORE", "part", "a", "[a", "[n", "BYLEX") > 0
    assert client("ZREMRANGEBYLEX", "a", "[a", "[n") > 0
    assert_replicated(server, replica)


def test_they_are_measured_and_evicted(server, client):
    members = names(5000)
    before = client.info("memory")["used_memory"]
    client("ZADD", "z", *scored(members))
    client("HSET", "h", *(word for member in members for word in (member, "v" * 40)))
    measured = client("MEMORY", "USAGE", "z") + client("MEMORY", "USAGE", "h")
    assert 5000 * (20 + 60) < measured < client.info("memory")["used_memory"] - before
    assert client.info("keysizes").keys() == {"db0_distrib_zsets_items", "db0_distrib_hashes_items"}
    client("CONFIG", "SET", "maxmemory", 1)
    assert client.error("ZADD", "z", 1, "a").startswith("OOM")
    assert client.error("HSET", "h", "f", 1).startswith("OOM")
    assert len(client("ZPOPMAX", "z")) == 2
    client("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
    until(lambda: client.info("sets")["dictionary_strings"] == 0, "their strings to be freed")


def test_a_field_that_expires_invalidates_its_key(server, client):
    reader = server.client(3)
    reader("CLIENT", "TRACKING", "ON")
    client("HSETEX", "h", "EX", 999, "FIELDS", 2, "a", 1, "b", 2)
    client.pipeline([("HPEXPIRE", "h", 300, "FIELDS", 1, "a")])
    if reader("HGET", "h", "a") == b"1":
        assert reader.read() == [b"invalidate", [b"h"]]
    assert reader("HLEN", "h") == 1
