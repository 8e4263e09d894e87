"""FAILOVER: a planned change of roles that loses no acknowledged write."""

import itertools
import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.data import assert_replicated, names
from harness.poll import until
from harness.process import frozen
from harness.resp import Error, encode
from harness.servers import await_info, await_link


def start_pair(servers, leader="venn", follower="venn", **settings):
    primary = servers.start(kind=leader, **settings)
    replica = servers.replica_of(primary, kind=follower, **settings)
    client = primary.client()
    client("SADD", "early", "a")
    assert client("WAIT", 1, 0) == 1
    return primary, replica, client


def write_until_refused(client, *commands):
    """Repeats the commands, each time with a new {}. Returns how many times they all succeeded."""
    for done in itertools.count():
        replies = [client.ask(*command.format(done).split()) for command in commands]
        if isinstance(replies[-1], Error):
            assert "READONLY" in str(replies)
            return done


@pytest.mark.parametrize(
    ("leader", "follower"),
    [
        ("venn", "venn"),
        ("venn", "redis"),
        ("redis", "venn"),
        ("venn", "valkey"),
        ("valkey", "venn"),
    ],
)
def test_every_acknowledged_write_arrives(servers, leader, follower):
    old, new, client = start_pair(servers, leader, follower)
    bystander = servers.replica_of(old)
    client("SADD", "wide", *(f"member:{n}" for n in range(3000)))
    loads = {
        "plain": ["SADD plain {}"],
        "queued": ["MULTI", "SUNIONSTORE copy wide early", "SADD queued {}", "EXEC"],
        "stored": ["SUNIONSTORE stored:{} wide early"],
    }
    with ThreadPoolExecutor() as pool:
        done = [pool.submit(write_until_refused, old.client(), *load) for load in loads.values()]
        until(lambda: client("EXISTS", "plain", "queued", "stored:0") == 3, "the writers")
        assert client("FAILOVER", "TO", "127.0.0.1", new.port) == "OK"
    await_info(client, master_failover_state="no-failover", master_link_status="up")
    heir = new.client()
    found = [heir("SCARD", "plain"), heir("SCARD", "queued"), len(heir("KEYS", "stored:*"))]
    assert found == [each.result() for each in done]
    assert heir.info()["sync_full"] == 0
    heir("SADD", "late", "a")
    assert_replicated(new, old, bystander)


def test_there_and_back_over_tls(servers, authority):
    first, second, _ = start_pair(servers, tls=authority)
    for old, new in ((first, second), (second, first)):
        client = old.client()
        client("FAILOVER")
        await_info(client, master_failover_state="no-failover", master_link_status="up")
        assert new.client()("SADD", "ports", new.port) == 1
        assert_replicated(new, old)


@pytest.mark.parametrize("ending", ["abort", "timeout"])
def test_writes_wait_for_a_lagging_replica_and_then_go_on(servers, ending):
    primary, replica, client = start_pair(servers)
    writer = primary.client()
    with frozen(replica):
        client("SADD", "s", "unconfirmed")
        client("FAILOVER", *(("TIMEOUT", 100) if ending == "timeout" else ()))
        writer.write(encode("SADD", "s", "held"))
        if ending == "abort":
            client("CLIENT", "UNPAUSE")
            await_info(client, master_failover_state="waiting-for-sync", blocked_clients=1)
            assert client("SMEMBERS", "s") == [b"unconfirmed"]
            assert client.error("FAILOVER") == "ERR FAILOVER already in progress."
            assert "not allowed while failing over" in client.error("REPLICAOF", "NO", "ONE")
            client("FAILOVER", "ABORT")
        assert writer.read() == 1
        await_info(client, master_failover_state="no-failover", role="master")
    assert_replicated(primary, replica)


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_target_that_loses_its_link_holds_no_write_for_ever(servers, comes_back):
    old, new, client = start_pair(servers)
    with frozen(new):
        client("SADD", "s", "unconfirmed")
        client.pipeline([("FAILOVER",), ("CLIENT", "KILL", "TYPE", "replica")])
        if not comes_back:
            assert client("SADD", "s", "held") == 1
    await_info(
        client, master_failover_state="no-failover", role="slave" if comes_back else "master"
    )
    assert_replicated(*((new, old) if comes_back else (old, new)))


@pytest.mark.venn_only
@pytest.mark.parametrize("secure", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize("then", ["promotion", "transaction", "psync", "shutdown", "kill link"])
def test_a_busy_replica_applies_all_that_it_has_received(servers, authority, then, secure):
    tls = authority if secure else None
    primary, replica, client = start_pair(servers, tls=tls, save="3600 1")
    client("SADD", "big", *names(50_000))
    assert client("WAIT", 1, 0) == 1
    reader, admin = replica.client(), replica.client()
    heavy, began = ("SORT_RO", "big", "ALPHA", "LIMIT", 0, 1), time.monotonic()
    reader(*heavy)
    # Long enough for the replica to send an acknowledgement, which fails.
    repeats = math.ceil(2.5 / (time.monotonic() - began))
    reader.pipeline([("MULTI",), ("SCARD", "early"), *[heavy] * repeats, ("SCARD", "early")])
    history = admin.info("replication")["master_replid"]
    reader.write(encode("EXEC"))
    until(lambda: "calls=1," not in admin.info("commandstats")["cmdstat_sort_ro"], "the EXEC")
    client("SADD", "early", "waits for the transaction")
    for number in range(500):
        client("SADD", "later", number)
    # The last segments may wait in the primary's kernel for a delayed TCP acknowledgement.
    time.sleep(0.5)
    primary.kill()

    if then == "shutdown":
        replica.restart()
        admin = replica.client()
    elif then == "psync":
        successor = replica.client()
        successor.write(encode("PSYNC", history, 1, "FAILOVER"))
        await_info(admin, role="master")
    elif then == "transaction":
        admin.pipeline([("MULTI",), ("SLAVEOF", "NO", "ONE"), ("EXEC",)])
    else:
        if then == "kill link":
            admin("CLIENT", "KILL", "TYPE", "master")
        admin("REPLICAOF", "NO", "ONE")
    assert (admin("SCARD", "early"), admin("SCARD", "later")) == (2, 500)
    if then != "shutdown":
        assert reader.read()[-1] == 1


@pytest.mark.venn_only
def test_a_former_primary_adds_nothing_to_the_stream(servers):
    old, new, client = start_pair(servers)
    successor = new.client()
    client("FAILOVER")
    await_info(successor, role="master")
    client("PUBLISH", "news", "its first command as a replica")
    successor("SADD", "s", "after")
    assert successor("WAIT", 1, 0) == 1
    own = client.info("replication")["master_repl_offset"]
    assert own <= successor.info("replication")["master_repl_offset"]
    assert_replicated(new, old)


def test_force_goes_ahead_at_the_timeout(servers):
    old, new, client = start_pair(servers)
    with frozen(new):
        client("SADD", "s", "unconfirmed")
        client("FAILOVER", "TO", "127.0.0.1", new.port, "FORCE", "TIMEOUT", 1)
        await_info(client, master_failover_state="failover-in-progress")
    await_link(client, "up")
    assert new.client().info()["role"] == "master"
    assert_replicated(new, old)


def test_a_target_that_refuses_leaves_the_roles_as_they_were(servers):
    primary, replica, client = start_pair(servers)
    guard = replica.client()
    guard("CONFIG", "SET", "requirepass", "unknown to the primary")
    client("FAILOVER")
    assert client("SADD", "s", "held") == 1
    guard("CONFIG", "SET", "requirepass", "")
    assert_replicated(primary, replica)


def test_refusals_are_those_of_redis(servers):
    requests = [
        "FAILOVER ABORT",
        "FAILOVER ABORT FORCE",
        "FAILOVER TO host",
        "FAILOVER TO host port",
        "FAILOVER TO host 1",
        "FAILOVER TIMEOUT",
        "FAILOVER TIMEOUT 0",
        "FAILOVER TIMEOUT 1 TIMEOUT 1",
        "FAILOVER FORCE",
        "FAILOVER FORCE TIMEOUT 1",
        "PSYNC another 1 FAILOVER",
    ]

    def refusals(kind):
        alone = servers.start(kind=kind)
        nodes = [alone, *start_pair(servers, kind, kind)[:2]]
        return [node.client().error(*words.split()) for node in nodes for words in requests]

    assert refusals("venn") == refusals("redis")
