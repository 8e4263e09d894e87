"""The append-only log across restarts, crashes and faults."""

import contextlib
import itertools
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.data import contents, fill, names
from harness.disk import FALLIBLE_DISK, flip_middle_byte, full_disk
from harness.poll import until
from harness.resp import Error, encode
from harness.servers import await_info
from harness.workload import SEED, Workload

KILL_ROUNDS = int(os.environ.get("VENN_KILL_ROUNDS", "10"))
DURABLE = {"appendonly": "yes", "appendfsync": "always"}


def await_rewrite(client):
    await_info(
        client, aof_rewrite_in_progress=0, aof_rewrite_scheduled=0, aof_last_bgrewrite_status="ok"
    )


@pytest.mark.parametrize("policy", ["always", "everysec", "no"])
def test_replay_is_exact(servers, policy):
    server = servers.start(appendonly="yes", appendfsync=policy)
    client = server.client()
    for step, command in enumerate(Workload(f"{SEED}/{policy}").commands(1000)):
        client.ask(*command)
        if step == 500:
            server.client()("BGREWRITEAOF")
    fill(client)
    await_rewrite(client)
    expected = contents(server)
    server.restart()
    assert contents(server) == expected


def test_expired_key_stays_gone(servers):
    server = servers.start(**DURABLE)
    client = server.client()
    client.pipeline([("SADD", "s", "old"), ("PEXPIRE", "s", 20)])
    client.pipeline(
        [("MULTI",), ("SADD", "t", 1), ("PEXPIRE", "t", 10), ("PERSIST", "t"), ("EXEC",)]
    )
    until(lambda: not client("EXISTS", "s"), "the key to expire")
    client("SADD", "s", "new")
    expected = contents(server)
    server.restart()
    assert contents(server) == expected


def test_kill_under_load_and_rewrites_loses_nothing(servers):
    server = servers.start(**DURABLE)
    server.client()("SADD", "ballast", *names(50_000))  # Gives a kill time to land in a rewrite.
    rng, ids, acknowledged = random.Random(SEED), itertools.count(), []

    def write_until_killed(client):
        with contextlib.suppress(ConnectionError):
            for n in ids:
                client.pipeline([("MULTI",), ("SADD", "a", n), ("SADD", "b", n), ("EXEC",)])
                acknowledged.append(n)
                if n % 40 == 0:
                    client.ask("BGREWRITEAOF")  # Refused while one is under way.

    for _ in range(KILL_ROUNDS):
        goal = len(acknowledged) + rng.randint(1, 200)
        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(write_until_killed, server.client()) for _ in range(3)]
            try:
                until(lambda goal=goal: len(acknowledged) >= goal, "writes to be acknowledged")
            finally:
                server.kill()
            for writer in writers:
                writer.result()
        server.start()
        client = server.client()
        a, b = ({int(n) for n in client("SMEMBERS", key)} for key in "ab")
        assert a >= set(acknowledged)
        assert a == b, "half a transaction survived"
        assert client("SCARD", "ballast") == 50_000


def test_log_is_rewritten_when_it_grows(servers):
    server = servers.start(appendonly="yes", auto_aof_rewrite_min_size="100kb")
    client = server.client()
    client.pipeline(("SET", "k", f"{n:01000}") for n in range(1000))
    until(lambda: client.info("persistence")["aof_rewrites"], "an automatic rewrite")
    until(lambda: client.info("persistence")["aof_current_size"] < 200_000, "the log to shrink")
    server.restart()
    assert int(server.client()("GET", "k")) == 999


def test_enabling_at_run_time(servers, server, client):
    fill(client)
    client("CONFIG", "SET", "appendfsync", "always", "appendonly", "yes")
    client("SADD", "during", "a")
    await_rewrite(client)
    client("SADD", "after", "a")
    expected = contents(server)
    server.kill()
    assert contents(servers.start(dir=server.dir, **DURABLE)) == expected


@pytest.mark.venn_only
def test_enabling_over_a_snapshot(servers, server, client):
    fill(client)
    client("SAVE")
    expected = contents(server)
    server.stop()
    logged = servers.start(dir=server.dir, **DURABLE)
    assert contents(logged) == expected
    logged.client()("SADD", "after", "a")
    expected = contents(logged)
    logged.kill()
    logged.start()
    assert contents(logged) == expected


@pytest.mark.venn_only
@pytest.mark.parametrize("lost_bytes", [1, 10, 500])
def test_incomplete_tail_is_cut(servers, lost_bytes):
    server = servers.start(**DURABLE)
    client = server.client()
    client("SADD", "s", "kept")
    client.pipeline([("MULTI",), ("SADD", "s", "lost"), ("SADD", "t", *names(200)), ("EXEC",)])
    server.kill()
    log = server.dir / "appendonly.aof"
    os.truncate(log, log.stat().st_size - lost_bytes)

    server.start()
    assert "torn" in server.log
    server.client()("SADD", "s", "later")
    server.restart()
    assert "torn" not in server.log
    assert sorted(server.client()("SUNION", "s", "t")) == [b"kept", b"later"]


@pytest.mark.venn_only
def test_damage_stops_the_start(servers):
    server = servers.start(**DURABLE)
    client = server.client()
    for name in names(100):
        client("SADD", "s", name)
    server.stop()
    damaged = flip_middle_byte(server.dir / "appendonly.aof")
    log = servers.refuse(dir=server.dir, **DURABLE)
    assert "appendonly.aof" in log
    assert "offset" in log
    assert (server.dir / "appendonly.aof").read_bytes() == damaged


@pytest.mark.parametrize(
    "policy", ["everysec", pytest.param("always", marks=pytest.mark.venn_only)]
)
def test_full_disk_refuses_writes_until_it_recovers(servers, policy):
    server = servers.start(under=FALLIBLE_DISK, appendonly="yes", appendfsync=policy)
    client = server.client()
    client("SADD", "s", "before")
    with full_disk(server, room=10_000):
        # Under `always`, the reply to the write that meets the fault may be held back.
        server.client().write(encode("SADD", "big", *names(10_000)))
        await_info(client, aof_last_write_status="err")
        assert client.error("SADD", "s", "during").startswith("MISCONF")
        assert client("SMEMBERS", "s") == [b"before"]
    until(lambda: not isinstance(client.ask("SADD", "s", "after"), Error), "writes to resume")
    expected = contents(server)
    server.restart()
    assert contents(server) == expected


@pytest.mark.venn_only
def test_two_servers_cannot_share_a_log(servers):
    server = servers.start(**DURABLE)
    client = server.client()
    assert "appendonly.aof" in servers.refuse(dir=server.dir, **DURABLE)
    client("BGREWRITEAOF")  # The lock must outlive the file that it began with.
    await_rewrite(client)
    assert "appendonly.aof" in servers.refuse(dir=server.dir, **DURABLE)
    assert client("SADD", "s", "a") == 1
