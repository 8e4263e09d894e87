"""What a server accepted, it can save, load, replay and send in about the same memory."""

import random
import shutil
import uuid

import pytest

from harness import programs
from harness.data import YEAR_2100_MS, assert_replicated, contents, fill, has_caught_up, names
from harness.disk import FALLIBLE_DISK, full_disk
from harness.memory import MB, full_runs, peak_resident
from harness.poll import until
from harness.servers import await_info, await_link, syncs

pytestmark = pytest.mark.venn_only
FIXTURES = programs.ROOT / "tests/fixtures"
SLACK = MB // 2  # of buffers and tables that any server has


def differences(client, _rng):
    members = names(150_000)
    client("SADD", "all", *members)
    for n in range(150):
        client("SADD", f"seen:{n}", *members[n * 20 : n * 20 + 20])
        client("SDIFFSTORE", f"unseen:{n}", "all", f"seen:{n}")


def days(client, rng):
    visitors = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(30_000)]
    client.pipeline(("SADD", f"day:{n}", *rng.sample(visitors, 6000)) for n in range(20))


def runs(client, _rng):
    client("SIMPORT", "ids", "ROARING32", full_runs(61_036))
    client.pipeline(("COPY", "ids", f"copy:{n}") for n in range(500))
    client.pipeline(("SREM", f"copy:{n}", n << 20) for n in range(0, 500, 5))


def edited_copies(client, rng):
    members = names(10_000)
    client("SADDEX", "set", "EX", 10_000, "MEMBERS", len(members), *members)
    client("ZADD", "zset", *(word for member in members for word in (rng.random(), member)))
    client("HSET", "hash", *(word for member in members for word in (member, rng.random())))
    for n in range(30):
        client.pipeline(("COPY", key, f"{key}:{n}") for key in ("set", "zset", "hash"))
        client("SPERSIST", f"set:{n}", "MEMBERS", 1, rng.choice(members))
        client("ZADD", f"zset:{n}", n, rng.choice(members))
        client("HDEL", f"hash:{n}", rng.choice(members))


def chain_of_copies(client, _rng):
    members = names(30_000)
    client("SADDEX", 0, "EX", 10_000, "MEMBERS", len(members), *members)
    for n in range(60):
        client("SEXPIRE", n, 20_000, "MEMBERS", 500, *members[n * 500 : n * 500 + 500])
        client("COPY", n, n + 1)


def intersection_of_unions(client, rng):
    client.pipeline(("SADD", n, *rng.sample(range(1 << 24), 1000), "x") for n in range(101))
    client("SUNIONSTORE", "big", *range(101))
    expression = "&".join(f"(k1|k{n})" for n in range(2, 102))
    client("SQUERYSTORE", "result", expression, 101, "big", *range(100))


def small_keys(client, rng):
    client.pipeline(
        ("SADD", n, *(rng.getrandbits(63) if n % 2 else f"tag{k}" for k in range(n % 40 + 1)))
        for n in range(5000)
    )


def sizes(client):
    sizing = {"set": "SCARD", "zset": "ZCARD", "hash": "HLEN"}
    return {key: client(sizing[client("TYPE", key)], key) for key in client.scan("SCAN")}


def data_bytes(client):
    """Once all that is left to free has gone."""
    await_info(client, lazyfree_pending_objects=0)
    state = client.info("memory")
    return state["used_memory"] - state["mem_clients_normal"] - state["mem_replication_backlog"]


@pytest.mark.parametrize(
    "build",
    [differences, days, runs, edited_copies, chain_of_copies, intersection_of_unions, small_keys],
)
def test_every_copy_is_about_as_small_as_the_original(servers, limited, build):
    primary = servers.start(under=limited, appendonly="yes", maxmemory="200mb")
    follower = servers.replica_of(primary, under=limited)
    client = primary.client()
    build(client, random.Random(1))
    assert client("WAIT", 1, 0) == 1
    expected, used, peak = sizes(client), data_bytes(client), peak_resident(primary)
    assert syncs(primary) == (1, 0)

    client("SAVE")
    assert (primary.dir / "dump.rdb").stat().st_size <= 2 * used
    loaded, replayed = (servers.folder() for _ in range(2))
    shutil.copy(primary.dir / "dump.rdb", loaded)
    shutil.copy(primary.dir / "appendonly.aof", replayed)
    # This one has given the same strings other numbers.
    rejoining = servers.start(under=limited)
    rejoining.client()("SADD", "old", *reversed(names(20_000)))
    rejoining.client()("REPLICAOF", "127.0.0.1", primary.port)
    await_link(rejoining.client(), "up")
    for copy in [
        follower,
        servers.start(under=limited, dir=loaded),
        servers.start(under=limited, dir=replayed, appendonly="yes"),
        servers.replica_of(primary, under=limited),
        rejoining,
    ]:
        reader = copy.client()
        assert sizes(reader) == expected
        until(lambda reader=reader: data_bytes(reader) <= 1.3 * used + SLACK, "as little memory")
        assert peak_resident(copy) <= 1.3 * peak + 8 * MB


@pytest.mark.parametrize("relay", [False, True], ids=["direct", "through-venn"])
def test_redis_gets_results_only_while_it_follows(servers, relay):
    primary = servers.start(appendonly="yes")
    client, middle = primary.client(), servers.replica_of(primary)
    client("SADD", "a", *names(2000))

    def streamed_by(*command):
        before = client.info("replication")["master_repl_offset"]
        client(*command)
        return client.info("replication")["master_repl_offset"] - before

    assert streamed_by("SQUERYSTORE", "b", "k1|k1", 1, "a") < 200
    source = middle if relay else primary
    redis = servers.replica_of(source, kind="redis")
    client("SET", "k", "v")
    assert client("WAIT", 1, 0) >= 1  # whose acknowledgement tells of Redis
    assert streamed_by("SQUERYSTORE", "c", "k1|k1", 1, "a") > 20_000
    assert_replicated(primary, middle, redis)
    assert syncs(source)[0] == (1 if relay else 2)
    assert (primary.dir / "appendonly.aof").read_bytes().count(b"user:1999") == 1


def test_migrate_sends_a_venn_the_set_as_it_is(servers, server, client):
    target = servers.start().client()
    size = client("SIMPORT", "ids", "ROARING32", full_runs(6104))
    client("SADD", "ids", *names(1000))
    client("MIGRATE", "127.0.0.1", target.info("server")["tcp_port"], "ids", 0, 60_000)
    assert target("SCARD", "ids") == size + 1000
    assert target("SMISMEMBER", "ids", 5, "user:999", "user:1000") == [1, 1, 0]
    assert target.info("stats")["total_net_input_bytes"] < MB


@pytest.mark.parametrize("diskless", ["yes", "no"])
def test_a_full_disk_stops_no_sync(servers, diskless):
    primary = servers.start(under=FALLIBLE_DISK, repl_diskless_sync=diskless)
    fill(primary.client())
    folder = servers.folder()
    with full_disk(primary, 0):
        programs.run(programs.redis_cli(), "-p", primary.port, "--rdb", folder / "dump.rdb")
        assert_replicated(primary, servers.replica_of(primary))
    assert contents(servers.start(kind="redis7", dir=folder)) == contents(primary)


def test_a_sync_that_nobody_takes_is_given_up(servers, server, client):
    client("SIMPORT", "ids", "ROARING32", full_runs(6104))
    tool = server.client()
    tool("REPLCONF", "capa", "eof")
    tool.write(b"SYNC\r\n")
    assert any(line.startswith(b"$EOF:") for line in tool.stream)
    assert client.info("memory")["used_memory"] < 20 * MB
    tool.close()
    assert servers.replica_of(server).client()("SCARD", "ids") == client("SCARD", "ids")


@pytest.mark.parametrize("kind", ["redis", "redis7", "valkey"])
def test_a_snapshot_is_converted_for_the_way_back(servers, server, client, kind):
    fill(client)
    client("SAVE")
    folder = servers.folder()
    programs.run(programs.CHECKER, server.dir / "dump.rdb", "--to-rdb", folder / "dump.rdb")
    assert contents(servers.start(kind=kind, dir=folder)) == contents(server)


@pytest.mark.parametrize(("kind", "advice"), [("rdb", "--without-deadlines"), ("aof", "is a log")])
def test_a_conversion_loses_nothing_unasked(servers, kind, advice):
    target = servers.folder() / "dump.rdb"
    refusal = programs.attempt(
        programs.CHECKER, FIXTURES / f"venn-format-2.{kind}", "--to-rdb", target
    )
    assert refusal.returncode == 2
    assert advice in refusal.stdout
    assert list(target.parent.iterdir()) == []


def fill_as_the_fixtures(client):
    """Every record of format 3. The fixtures depend on this, so it must never change."""
    ids = [
        *range(70_000, 71_000),
        *range(1 << 20, 66_000 + (1 << 20), 9),
        *(n << 40 for n in range(9)),
    ]
    uuids = [str(uuid.UUID(int=n * 0x9E3779B97F4A7C15**2 % 2**128)) for n in range(130)]
    texts = [*names(200), *uuids, *map(str.upper, uuids[1:]), "", "long" * 50]
    pairs = [word for n, member in enumerate([*texts[:600], 1, -2]) for word in (n / 4, member)]
    client("SADD", "set", *ids, *texts)
    client("SADD", "wide", 1, 2**62)
    client("ZADD", "zset", *pairs)
    client("HSET", "hash", *reversed(pairs), "long", "v" * 100)
    client("SPEXPIREAT", "set", YEAR_2100_MS, "MEMBERS", 2, 70_000, "user:1")
    client("HPEXPIREAT", "hash", YEAR_2100_MS, "FIELDS", 1, "user:1")
    client("SQUERYSTORE", "plain", "k1", 1, "set")
    for key, removal in [("plain", "SREM"), ("set", "SREM"), ("zset", "ZREM"), ("hash", "HDEL")]:
        client.pipeline([("COPY", key, f"{key}:copy"), (removal, f"{key}:copy", "user:7")])


@pytest.mark.parametrize("kind", ["rdb", "aof"])
def test_files_of_format_3_open(servers, server, client, kind):
    fill_as_the_fixtures(client)
    folder = servers.folder()
    name = "dump.rdb" if kind == "rdb" else "appendonly.aof"
    shutil.copy(FIXTURES / f"venn-format-3.{kind}", folder / name)
    loaded = servers.start(dir=folder, appendonly="yes" if kind == "aof" else "no")
    reader = loaded.client()
    assert reader("SPEXPIRETIME", "set:copy", "MEMBERS", 2, 70_000, "user:2") == [YEAR_2100_MS, -1]
    reader("RESTORE", "set", 0, (FIXTURES / "venn-format-3.dump").read_bytes(), "REPLACE")
    assert contents(loaded) == contents(server)


STORAGE = pytest.mark.parametrize(
    "storage", [{"save": "3600 1"}, {"appendonly": "yes"}], ids=["snapshot", "log"]
)


@STORAGE
@pytest.mark.parametrize("kind", ["venn", "redis"])
def test_a_replica_resumes_after_a_clean_restart(servers, storage, kind):
    primary = servers.start(kind=kind)
    client = primary.client()
    replica = servers.replica_of(primary, **storage)
    client.pipeline([("SELECT", 3), ("SADD", "before", 1), ("WAIT", 1, 0)])
    replica.stop()
    client("SADD", "meanwhile", 1)
    replica.start()
    assert_replicated(primary, replica)
    assert syncs(primary) == (1, 1)


@STORAGE
def test_a_primary_resumes_after_clean_restarts(servers, storage):
    primary = servers.start(**storage)
    replica = servers.replica_of(primary, **storage)
    primary.client().pipeline(
        [("SADD", "kept", 1), ("SET", "brief", "v", "PX", 300), ("WAIT", 1, 0)]
    )
    replica.stop()
    primary.restart()
    primary.client()("SADD", "after", 1)
    replica.start()
    await_link(replica.client(), "up")
    until(lambda: replica.client()("DBSIZE") == 2, "the key's expiry to be passed on")
    assert syncs(primary) == (0, 1)
    primary.restart()
    assert_replicated(primary, replica)
    assert syncs(primary) == (0, 1)


@STORAGE
def test_writes_since_a_clean_stop_are_not_taken_for_others(servers, storage):
    primary = servers.start(**storage)
    replica = servers.replica_of(primary)
    primary.client()("SADD", "first", 1)
    primary.restart()
    client = primary.client()
    client("SADD", "second", 1)
    goal = client.info("replication")
    until(lambda: has_caught_up(replica.client(), goal), "the replica to catch up")
    primary.kill()
    primary.start()
    primary.client()("SADD", "third!", 1)
    assert_replicated(primary, replica)
    assert syncs(primary) == (1, 0)
