"""A link that stays up holds the same data, whichever kind of server is at each end."""

import os
import re
import shutil

import pytest

from harness.data import YEAR_2100_MS, assert_replicated, contents, has_caught_up
from harness.foreign_workload import REMOVALS, WRITES, ForeignWorkload
from harness.poll import until
from harness.programs import ROOT, redis_cli, run
from harness.servers import await_info, await_link
from harness.workload import SEED

ROUNDS = int(os.environ.get("VENN_FOREIGN_ROUNDS", "100"))

pytestmark = pytest.mark.venn_only
peers = pytest.mark.parametrize("peer", ["redis", "valkey"])


def follow(replica, primary):
    replica.client()("REPLICAOF", "127.0.0.1", primary.port)


def halt_cause(replica):
    return replica.info("replication").get("master_link_halted_by")


@peers
def test_every_write_of_the_peer_is_classified(servers, peer):
    source = (ROOT / "src/storage/foreign/write_table.cpp").read_text()
    table = source.split("clang-format off")[1].split("clang-format on")[0]
    classified = set(" ".join(re.findall(r'"(.*?)"', table)).split())
    commands = servers.start(kind=peer).client()("COMMAND")
    writes = {
        name.decode().lower()
        for name, _, flags, *_, subcommands in commands
        if "write" in flags or any("write" in subcommand[2] for subcommand in subcommands)
    }
    assert len(writes) > 100
    assert writes - classified == set()


@peers
def test_random_writes_over_a_link(servers, peer):
    primary = servers.start(kind=peer)
    replica = servers.replica_of(primary, skip_foreign_types="yes", appendonly="yes")
    client, follower = primary.client(), replica.client()
    workload = ForeignWorkload(f"{SEED}/{peer}", WRITES + REMOVALS)
    halts = 0
    for _ in range(ROUNDS):
        workload.run(client, 25)
        goal = client.info("replication")
        until(lambda goal=goal: has_caught_up(follower, goal) or halt_cause(follower), "the stream")
        if cause := halt_cause(follower):
            assert "may have been emptied" in cause
            halts += 1
            follow(replica, primary)
            await_link(follower, "up")
        assert contents(replica) == contents(primary)
    assert halts < ROUNDS / 10
    assert client.info("stats")["sync_full"] == 1 + halts, "a resync could hide a divergence"

    await_info(follower, aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)
    assert replica.stop() == 0
    assert contents(servers.start(dir=replica.dir, appendonly="yes")) == contents(primary)


@peers
def test_random_writes_in_a_log_and_down_a_chain(servers, peer):
    """The snapshots at the head of the log and of each link are taken in the middle of a round."""
    primary = servers.start(kind=peer)
    client = primary.client()
    workload = ForeignWorkload(f"{SEED}/{peer}/log", WRITES)

    def write_to_every_group_of_keys():
        for group in range(ROUNDS):
            workload.prefix = f"{group}:"
            workload.run(client, 15)

    write_to_every_group_of_keys()
    client("CONFIG", "SET", "appendonly", "yes")
    await_info(client, aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)
    middle = servers.replica_of(primary, skip_foreign_types="yes")
    last = servers.replica_of(middle, skip_foreign_types="yes")
    write_to_every_group_of_keys()
    assert_replicated(primary, middle, last)
    expected = contents(primary)
    assert primary.stop() == 0
    loaded = servers.start(dir=primary.dir, appendonly="yes", skip_foreign_types="yes")
    assert contents(loaded) == expected


def test_a_ttl_that_cannot_be_known_halts_the_link(servers):
    primary = servers.start(kind="redis")
    client = primary.client()
    follower = servers.replica_of(primary, skip_foreign_types="yes").client()
    for key in ("known", "unknown"):
        client.pipeline([("RPUSH", key, 1, 2), ("PEXPIREAT", key, YEAR_2100_MS)])
    client("LPOP", "unknown")
    client.pipeline(("SET", key, "v", "XX", "KEEPTTL") for key in ("known", "unknown"))
    assert '"unknown"' in until(lambda: halt_cause(follower), "the halt")
    assert follower("PEXPIRETIME", "known") == YEAR_2100_MS


def test_an_unknown_write_in_a_log_stops_the_start(servers):
    folder = servers.folder()
    (folder / "appendonly.aof").write_bytes(b"*2\r\n$6\r\nSNOVEL\r\n$1\r\ns\r\n")
    assert "SNOVEL" in servers.refuse(dir=folder, appendonly="yes", skip_foreign_types="yes")


@pytest.mark.parametrize("skips", ["yes", "no"])
def test_a_geospatial_write_arrives_or_halts_the_link(servers, skips):
    primary = servers.start(kind="redis")
    replica = servers.replica_of(primary, skip_foreign_types=skips)
    primary.client()("GEOADD", "places", 13.36, 38.11, "Palermo")
    assert_replicated(primary, replica)
    primary.client()("GEOSEARCHSTORE", "near", "places", "FROMLONLAT", 13, 38, "BYRADIUS", 99, "km")
    assert "GEOSEARCHSTORE" in until(lambda: halt_cause(replica.client()), "the halt")


def payloads_of(servers, kind):
    client = servers.start(kind=kind).client()
    client.pipeline([("SADD", "set", "a", "b"), ("SADD", "ids", 1, 2), ("SET", "string", "v" * 99)])
    return {f"{kind}:{key}": client("DUMP", key) for key in ("set", "ids", "string")}


def test_each_peers_payload_reaches_the_other(servers, server, client):
    replicas = [servers.replica_of(server, kind=peer) for peer in ("redis", "redis7", "valkey")]
    for key, payload in (payloads_of(servers, "redis") | payloads_of(servers, "valkey")).items():
        client.pipeline([("RESTORE", key, 0, payload), ("RESTORE", key, 10**9, payload, "REPLACE")])
    assert_replicated(server, *replicas)
    assert client.info("stats")["sync_full"] == len(replicas)


def write_what_the_other_peer_lacks(servers, primary, kind):
    client = primary.client()
    for key, payload in payloads_of(servers, kind).items():
        client("RESTORE", key, 0, payload)
    client.ask("DELEX", f"{kind}:ids")
    client.ask("BITOP", "ONE", "bits", f"{kind}:string")


@pytest.mark.parametrize(
    ("head", "tail", "full_syncs"),
    [
        ("redis", "valkey", 2),
        ("valkey", "redis", 2),
        ("redis", "redis7", 2),
        ("redis", "redis", 1),
        ("redis", "venn", 1),
    ],
)
@pytest.mark.parametrize("when", ["live", "from the backlog"])
def test_venn_passes_on_only_what_applies(servers, head, tail, full_syncs, when):
    primary = servers.start(kind=head, repl_ping_replica_period=3600)
    middle = servers.replica_of(primary)
    last = servers.replica_of(middle, kind=tail)
    if when == "from the backlog":
        last.client()("REPLICAOF", "127.0.0.1", servers.start(requirepass="closed").port)
    write_what_the_other_peer_lacks(servers, primary, head)
    assert_replicated(primary, middle)
    if when == "from the backlog":
        middle.client()("REPLICAOF", "NO", "ONE")
        follow(last, middle)
    assert_replicated(middle, last)
    assert min(middle.client().info("stats")["sync_full"], 2) == full_syncs


@pytest.fixture
def migrated(servers):
    """Gives a peer that holds a list, and the Venn that has taken over from it."""

    def migrate(peer, **settings):
        old = servers.start(kind=peer, repl_ping_replica_period=3600)
        new = servers.replica_of(old, skip_foreign_types="yes", **settings)
        old.client().pipeline([("RPUSH", "list", "v"), ("SADD", "s", "a")])
        assert_replicated(old, new)
        new.client().pipeline([("REPLICAOF", "NO", "ONE"), ("SADD", "s", "b")])
        return old, new

    return migrate


@pytest.mark.parametrize("peer", ["redis", "redis7", "valkey"])
def test_the_way_back_resumes_and_keeps_other_types(migrated, peer):
    old, new = migrated(peer)
    follow(old, new)
    assert_replicated(new, old)
    assert old.client()("LINDEX", "list", 0) == b"v"


@pytest.mark.parametrize(
    ("peer", "through"),
    [("redis", "kill"), ("valkey", "log"), ("redis", "copy"), ("valkey", "replica")],
)
def test_a_full_sync_never_erases_skipped_keys_unasked(servers, migrated, peer, through):
    old, new = migrated(peer, appendonly="yes" if through == "log" else "no")
    if through == "replica":
        new = servers.replica_of(new)
        new.client()("REPLICAOF", "NO", "ONE")
    elif through == "copy":
        folder = servers.folder()
        run(redis_cli(), "-p", new.port, "--rdb", folder / "dump.rdb")
        assert contents(servers.start(kind=peer, dir=folder)) == contents(new)
        new = servers.start(dir=folder)
    else:
        await_info(new.client(), aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)
        new.kill()
        kept = "*.aof" if through == "log" else "*"
        folder = servers.folder()
        for path in new.dir.glob(kept):
            shutil.copy(path, folder)
        new = servers.start(dir=folder, appendonly="yes")

    follow(old, new)
    old.await_log("sync-despite-skipped-keys")
    new.await_log("sync-despite-skipped-keys")
    assert old.client()("LINDEX", "list", 0) == b"v"
    assert new.client().info("stats")["sync_full"] == 0

    new.client()("SADD", "s", "c")
    new.client()("CONFIG", "SET", "sync-despite-skipped-keys", "yes")
    assert_replicated(new, old)
    assert old.client()("EXISTS", "list") == 0


def test_a_replica_that_falls_back_to_sync_is_refused_too(migrated):
    _, new = migrated("redis")
    replica = new.client()
    replica("REPLCONF", "listening-port", 1)
    assert "skipped" in replica.error("PSYNC", "?", -1)
    assert "skipped" in replica.error("SYNC")
