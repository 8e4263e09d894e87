"""Venn as a primary and as a replica, with itself and with its peers."""

import contextlib
import random
import re

import pytest

from harness.data import assert_replicated, contents, fill, names
from harness.poll import until
from harness.process import frozen
from harness.proxy import Proxy
from harness.resp import Null
from harness.servers import await_info, await_link, syncs
from harness.workload import SEED, Workload

pairings = pytest.mark.parametrize(
    ("primary_kind", "replica_kind"),
    [
        ("venn", "venn"),
        ("redis", "venn"),
        ("venn", "redis"),
        pytest.param("redis7", "venn", marks=pytest.mark.venn_only),
        pytest.param("venn", "redis7", marks=pytest.mark.venn_only),
        pytest.param("valkey", "venn", marks=pytest.mark.venn_only),
        pytest.param("venn", "valkey", marks=pytest.mark.venn_only),
    ],
)


@pytest.fixture
def proxy(server):
    with contextlib.closing(Proxy(server.port)) as proxy:
        yield proxy


@pairings
@pytest.mark.parametrize("diskless", ["yes", "no"])
def test_full_sync(servers, primary_kind, replica_kind, diskless):
    primary = servers.start(kind=primary_kind, repl_diskless_sync=diskless)
    fill(primary.client())
    assert_replicated(primary, servers.replica_of(primary, kind=replica_kind))


@pytest.mark.parametrize(
    ("diskless", "capability", "marked"),
    [("yes", "eof", True), ("yes", "psync2", False), ("no", "eof", False)],
)
def test_form_of_full_sync(servers, diskless, capability, marked):
    replica = servers.start(repl_diskless_sync=diskless).client()
    replica("REPLCONF", "capa", capability)
    replica.write(b"PSYNC ? -1\r\n")
    lines = (line for line in replica.stream if line != b"\n")  # Newlines keep the link alive.
    assert next(lines).startswith(b"+FULLRESYNC ")
    header = next(lines).strip()
    assert header.startswith(b"$EOF:") if marked else header[1:].isdigit()
    assert replica.stream.read(5) == b"REDIS"


def needs_redis_8(command):
    """Whether it may give a field a deadline, or has AGGREGATE COUNT."""
    timed = re.fullmatch(rb"HP?EXPIRE(AT)?|H[GS]ETEX", command[0].upper())
    return timed or b"AGGREGATE COUNT" in b" ".join(command).upper()


@pairings
def test_random_workload(servers, primary_kind, replica_kind):
    # The backlog counts as used memory, and Valkey's default one would leave no room for keys.
    primary = servers.start(kind=primary_kind, repl_backlog_size="1mb")
    replica = servers.replica_of(primary, kind=replica_kind)
    client, other = primary.client(), primary.client()
    other("SELECT", 2)  # which the workload never swaps
    workload, rng = Workload(f"{SEED}/{primary_kind}/{replica_kind}"), random.Random(SEED)
    for _ in range(4):
        for command in workload.commands(500):
            if replica_kind in {"venn", "redis"} or not needs_redis_8(command):
                client.ask(*command)
            if rng.random() < 0.1:  # These sets expire between writes to them.
                key = f"brief{rng.randrange(5)}"
                other.pipeline([("SADD", key, rng.random()), ("PEXPIRE", key, rng.randint(1, 20))])
        other.pipeline(("PERSIST", f"brief{n}") for n in range(5))
        other("SADD", "never empty", "a")
        assert_replicated(primary, replica)

    limit = other.info("memory")["used_memory"] + (4 << 20)
    other("CONFIG", "SET", "maxmemory", limit, "maxmemory-policy", "allkeys-lru")
    for key in names(400):
        other("SET", key, rng.randbytes(20_000))
    other("CONFIG", "SET", "maxmemory", 0)
    assert other.info("stats")["evicted_keys"] > 0
    assert_replicated(primary, replica)
    assert syncs(primary) == (1, 0), "a resync could hide a divergence"


@pytest.mark.venn_only
def test_own_commands_reach_redis_as_standard_ones(servers, server, client):
    replica = servers.replica_of(server, kind="redis")
    client.pipeline([("SADD", "a", *range(3000)), ("SADD", "b", 1, "x"), ("SET", "emptied", "v")])
    assert client("SQUERYSTORE", "either", "k1 ^ k2", 2, "a", "b", "EX", 10_000) == 3000
    assert client("SQUERYSTORE", "emptied", "k1 - k1", 1, "a") == 0
    assert_replicated(server, replica)


def test_replica_is_read_only_until_promoted(servers, server, client):
    replica = servers.replica_of(server)
    follower = replica.client()
    assert follower.error("SADD", "s", "a").startswith("READONLY")
    assert follower("ROLE")[:4] == [b"slave", b"127.0.0.1", server.port, b"connected"]
    ((host, port, _),) = until(lambda: client("ROLE")[2], "the primary to list its replica")
    assert (host, int(port)) == (b"127.0.0.1", replica.port)
    follower("SLAVEOF", "NO", "ONE")
    assert follower("SADD", "s", "a") == 1


def test_replica_hides_expired_keys_and_leaves_them_to_the_primary(servers, server, client, proxy):
    replica = servers.replica_of(proxy)
    follower = replica.client()
    client("SET", "k", "v", "PX", 1500)
    assert client("WAIT", 1, 0) == 1
    proxy.cut()
    until(lambda: follower("GET", "k") is Null.BULK, "the key to be hidden")
    assert follower("DBSIZE") == 1
    proxy.mend()
    until(lambda: follower("DBSIZE") == 0, "the primary's deletion")


@pytest.mark.parametrize("diskless", ["yes", "no"])
def test_link_cut_in_mid_sync_keeps_the_old_data(servers, server, client, proxy, diskless):
    client("CONFIG", "SET", "repl-diskless-sync", diskless)
    fill(client)
    replica = servers.start()
    follower = replica.client()
    follower("SADD", "old", "a")
    old = contents(replica)

    proxy.cut(after=50_000)
    follower("REPLICAOF", "127.0.0.1", proxy.port)
    until(proxy.is_cut, "the cut")
    await_info(follower, master_sync_in_progress=0, master_link_status="down")
    assert contents(replica) == old

    proxy.mend()
    assert_replicated(server, replica)


@pytest.mark.parametrize(("members", "expected"), [(1000, (1, 1)), (300_000, (2, 0))])
def test_link_cut_in_mid_stream(servers, server, client, proxy, members, expected):
    """The replica resumes from the backlog if that still holds what it missed."""
    client("CONFIG", "SET", "repl-backlog-size", "1mb")
    replica = servers.replica_of(proxy)
    client.pipeline([("SELECT", 3), ("INCR", "n"), ("WAIT", 1, 0)])
    proxy.cut(after=500)
    client.pipeline([("MULTI",), ("INCR", "n"), ("SADD", "s", *names(members)), ("EXEC",)])
    follower = replica.client()
    await_link(follower, "down")
    assert follower.pipeline([("SELECT", 3), ("GET", "n")]) == ["OK", b"1"]

    client.pipeline(("SET", "k", "x" * members) for _ in range(10))
    until(lambda: client.info()["repl_backlog_histlen"] < 2 << 20, "the backlog to be trimmed")
    proxy.mend()
    assert_replicated(server, replica)
    assert syncs(server) == expected


def test_partial_resync_after_a_failover(servers):
    # A ping after the promotion would put the others ahead of the new primary.
    old = servers.start(repl_ping_replica_period=3600)
    new, sibling = servers.replica_of(old), servers.replica_of(old)
    fill(old.client())
    assert_replicated(old, new, sibling)
    new.client().pipeline([("REPLICAOF", "NO", "ONE"), ("SADD", "after", "a")])
    for server in (sibling, old):
        server.client()("REPLICAOF", "127.0.0.1", new.port)
    assert_replicated(new, sibling, old)
    assert syncs(new) == (0, 2)


def test_replica_of_a_replica(servers, server, client):
    middle = servers.replica_of(server)
    last = servers.replica_of(middle)
    fill(client)
    assert_replicated(server, middle, last)


def test_replica_logs_what_it_receives(servers, server, client):
    fill(client)
    replica = servers.replica_of(server, appendonly="yes")
    client("SADD", "streamed", "a")
    assert_replicated(server, replica)
    await_info(replica.client(), aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)
    assert replica.stop() == 0
    assert contents(servers.start(dir=replica.dir, appendonly="yes")) == contents(server)


def test_wait_counts_acknowledgements(servers, server, client):
    quick, slow = servers.replica_of(server), servers.replica_of(server)
    assert client.pipeline([("SADD", "s", "a"), ("WAIT", 2, 0)]) == [1, 2]
    with frozen(slow):
        assert client.pipeline([("SADD", "s", "b"), ("WAIT", 1, 0), ("WAIT", 2, 50)]) == [1, 1, 1]
        assert quick.client()("SCARD", "s") == 2
    assert client("WAIT", 2, 0) == 2


def test_min_replicas_to_write(servers):
    primary = servers.start(min_replicas_to_write=1, min_replicas_max_lag=2)
    client = primary.client()
    assert client.error("SADD", "s", "a").startswith("NOREPLICAS")
    replica = servers.replica_of(primary)
    until(lambda: client.ask("SADD", "s", "a") == 1, "writes to be accepted")
    with frozen(replica):
        until(lambda: "NOREPLICAS" in str(client.ask("SADD", "s", "a")), "the replica to lag")
        assert client("SCARD", "s") == 1


def test_masterauth(servers):
    primary = servers.start(requirepass="right-secret")
    client = primary.client()
    client.pipeline([("AUTH", "right-secret"), ("SADD", "s", "a")])
    replica = servers.start(replicaof=f"127.0.0.1 {primary.port}", masterauth="wrong-secret")
    replica.await_log("WRONGPASS")
    follower = replica.client()
    follower("CONFIG", "SET", "masterauth", "right-secret")
    await_link(follower, "up")
    assert follower("SMEMBERS", "s") == [b"a"]
    assert "-secret" not in replica.log


def test_slow_replica_is_dropped_and_comes_back(servers, server, client):
    client("CONFIG", "SET", "client-output-buffer-limit", "replica 2mb 0 0")
    replica = servers.replica_of(server)
    client.pipeline([("SADD", "s", "a"), ("WAIT", 1, 0)])
    with frozen(replica):
        for _ in range(500):
            client("SET", "k", "x" * 100_000)
        assert client.info("replication")["connected_slaves"] == 0
    assert_replicated(server, replica)


def test_stream_is_applied_during_large_reads(servers, server, client):
    client.pipeline([("SADD", "a", *names(100_000)), ("COPY", "a", "b")])
    replica = servers.replica_of(server)
    reader = replica.client()
    for batch in range(10):
        reader.write(b"SINTERCARD 2 a b\r\n")
        swap = [("SPOP", "a", 50), ("SADD", "a", *names(50, batch)), ("SUNIONSTORE", "b", "a")]
        client.pipeline([("MULTI",), *swap, ("EXEC",)])
        assert reader.read() == 100_000
    assert_replicated(server, replica)


@pytest.mark.venn_only
@pytest.mark.parametrize("arrives_in", ["snapshot", "stream"])
def test_foreign_type_stops_the_link_unless_skipped(servers, arrives_in):
    primary = servers.start(kind="redis")
    client = primary.client()
    foreign = [("LPUSH", "alien", "value"), ("SADD", "later", "a")]
    if arrives_in == "snapshot":
        client.pipeline(foreign)
    strict = servers.start(replicaof=f"127.0.0.1 {primary.port}")
    lenient = servers.replica_of(primary, skip_foreign_types="yes")
    if arrives_in == "stream":
        await_link(strict.client(), "up")
        client.pipeline(foreign)

    named = "alien" if arrives_in == "snapshot" else "lpush"
    until(lambda: named in strict.log.lower(), "the log to name the cause")
    await_link(strict.client(), "down")
    assert strict.client()("EXISTS", "later") == 0

    follower = lenient.client()
    until(lambda: follower("EXISTS", "later"), "the rest to arrive")
    assert follower("KEYS", "*") == [b"later"]


@pytest.mark.venn_only
def test_halted_replica_recovers_without_repeating_a_transaction(servers):
    primary = servers.start(kind="redis")
    client, follower = primary.client(), servers.replica_of(primary).client()
    client("SADD", "s", "1")
    client.pipeline([("MULTI",), ("INCR", "n"), ("SORT", "s", "STORE", "list"), ("EXEC",)])
    await_link(follower, "down")
    assert "SORT" in follower.info("replication")["master_link_halted_by"]
    assert follower.info("replication")["slave_priority"] == 0

    client("DEL", "list")
    follower("REPLICAOF", "127.0.0.1", primary.port)
    await_link(follower, "up")
    assert follower("GET", "n") == b"1"


@pytest.mark.venn_only
def test_skipping_foreign_types_leaves_no_stale_value(servers):
    primary = servers.start(kind="redis")
    client = primary.client()
    follower = servers.replica_of(primary, skip_foreign_types="yes").client()
    client.pipeline([("SADD", key, "1") for key in "abcde"])
    client.pipeline([("LPUSH", "z", 1), ("LPUSH", "l", "x"), ("SET", "q", "1")])
    overwrites = [
        ("RENAME", "l", "a"),
        ("SORT", "z", "STORE", "b"),
        ("COPY", "z", "c", "REPLACE"),
        ("RESTORE", "d", 0, client("DUMP", "z"), "REPLACE"),
        ("SORT", "e", "STORE", "e"),
    ]
    client.pipeline([*overwrites, ("SPUBLISH", "news", "x"), ("SET", "q", "2", "IFEQ", "1")])
    until(lambda: follower("GET", "q") == b"2", "the last write to arrive")
    assert follower("KEYS", "*") == [b"q"]
    assert syncs(primary)[0] == 1


@pytest.mark.venn_only
def test_what_would_corrupt_data_is_never_skipped(servers):
    primary = servers.start(kind="redis", databases=32)
    follower = servers.replica_of(primary, skip_foreign_types="yes").client()
    primary.client().pipeline([("SADD", "kept", "1"), ("SELECT", 20), ("FLUSHDB",)])
    await_link(follower, "down")
    assert "SELECT" in follower.info("replication")["master_link_halted_by"]
    assert follower("EXISTS", "kept") == 1
