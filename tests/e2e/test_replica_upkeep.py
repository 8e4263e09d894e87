"""What a replica may count on from its primary, and from its own settings."""

import contextlib
import re
import signal

import pytest

from harness.data import assert_replicated, contents, names
from harness.poll import until
from harness.process import frozen
from harness.proxy import Proxy
from harness.servers import await_info, await_link


@pytest.mark.venn_only
def test_no_client_limit_applies_to_the_stream_or_the_replay(servers, server, client):
    limits = {
        "client_reply_limit": "1mb",
        "client_query_buffer_limit": "1mb",
        "proto_max_bulk_len": "1mb",
        "maxmemory_clients": "1mb",
    }
    replica = servers.replica_of(server, appendonly="yes", **limits)
    await_info(replica.client(), aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)
    large = [
        ("SETRANGE", "big", 2_000_000, "x"),
        ("APPEND", "big", "y" * 2_000_000),
        ("SETBIT", "big", 40_000_000, 1),
        ("SET", "big", "z" * 3_000_000, "GET"),
        ("GETDEL", "big"),
        ("INCR", "rounds"),
    ]
    client.pipeline([*large, ("MULTI",), *large, ("EXEC",)])
    assert_replicated(server, replica)
    assert client.info("stats")["sync_full"] == 1
    assert replica.stop() == 0
    assert contents(servers.start(dir=replica.dir, appendonly="yes", **limits)) == contents(server)


@pytest.mark.parametrize(
    "between",
    [
        ("BGREWRITEAOF",),
        ("CONFIG", "SET", "appendonly", "no"),
        ("BGSAVE",),
        ("REPLICAOF", "NO", "ONE"),
    ],
    ids=lambda command: " ".join(map(str, command)),
)
@pytest.mark.parametrize("appendonly", ["yes", "no"])
def test_a_transaction_reaches_replicas_whole(servers, between, appendonly):
    server = servers.start(appendonly=appendonly)
    if between[0] == "CONFIG" and appendonly == "no":
        between = ("CONFIG", "SET", "appendonly", "yes")
    replica = server.client()
    replica.write(b"SYNC\r\n")
    header = next(line for line in replica.stream if line != b"\n")
    replica.stream.read(int(header[1:]))

    client = server.client()
    client.pipeline([("MULTI",), ("INCR", "n"), between, ("INCR", "n"), ("EXEC",), ("INCR", "end")])
    sent = []
    while (command := replica.read()) != [b"INCR", b"end"]:
        sent.append(command[0].upper())
    sent = [name for name in sent if name not in (b"SELECT", b"PING")]
    assert sent == [b"MULTI", b"INCR", b"INCR", b"EXEC"]

    if client.info("persistence")["aof_enabled"]:
        await_info(client, aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)
        server.kill()
        assert servers.start(dir=server.dir, appendonly="yes").client()("GET", "n") == b"2"


def test_a_resync_from_a_backlog_larger_than_the_output_limit(servers):
    primary = servers.start(repl_backlog_size="64mb", client_output_buffer_limit="replica 1mb 0 0")
    client = primary.client()
    with contextlib.closing(Proxy(primary.port)) as proxy:
        replica = servers.replica_of(proxy)
        proxy.cut()
        await_link(replica.client(), "down")
        client.pipeline(("SET", "k", f"{n}" * 100_000) for n in range(100))
        proxy.mend()
        assert_replicated(primary, replica)
    stats = client.info("stats")
    assert (stats["sync_full"], stats["sync_partial_ok"]) == (1, 1)


@pytest.mark.venn_only
def test_lagging_replicas_share_one_copy_of_the_stream(servers, server, client):
    replicas = [servers.replica_of(server) for _ in range(3)]
    before = client.info("memory")["mem_replication_backlog"]
    with frozen(replicas[0]), frozen(replicas[1]), frozen(replicas[2]):
        client.pipeline(("SET", "k", "x" * 1_000_000) for _ in range(50))
        assert 30_000_000 < client.info("memory")["mem_replication_backlog"] - before < 51_000_000
        links = client("CLIENT", "LIST", "TYPE", "replica").decode()
        assert [int(size) < 1_000_000 for size in re.findall(r"omem=(\d+)", links)] == [True] * 3
    assert_replicated(server, *replicas)
    until(
        lambda: client.info("memory")["mem_replication_backlog"] < 2_000_000,
        "the backlog to shrink",
    )
    assert client.info("stats")["sync_full"] == 3


def write_more_than_sockets_hold(client):
    client.pipeline(("SET", "k", "x" * 1_000_000) for _ in range(30))
    client("SADD", "last", "a")


@pytest.mark.venn_only
def test_a_signal_waits_for_a_lagging_replica(servers, server, client):
    replica = servers.replica_of(server)
    assert client.pipeline([("SADD", "s", "a"), ("WAIT", 1, 0)]) == [1, 1]
    with frozen(replica):
        write_more_than_sockets_hold(client)
        server.send_signal(signal.SIGTERM)
        server.await_log("Waiting for replicas")
        late = server.client()
        late.write(b"SADD late a\r\n")
    assert server.wait() == 0
    assert late.last_words() == b"", "a write that no replica would get must not be acknowledged"
    assert replica.client()("EXISTS", "last") == 1


@pytest.mark.venn_only
def test_the_wait_for_a_replica_ends_at_shutdown_timeout(servers):
    primary = servers.start(shutdown_timeout=1)
    replica = servers.replica_of(primary)
    with frozen(replica):
        write_more_than_sockets_hold(primary.client())
        assert primary.stop() == 0
    assert "before 1 of the replicas have caught up" in primary.log


def test_a_writable_replica_frees_only_its_own_expired_keys(servers, server, client):
    with contextlib.closing(Proxy(server.port)) as proxy:
        follower = servers.replica_of(proxy, replica_read_only="no").client()
        client("SET", "the primary's", "v", "PX", 700)
        assert client("WAIT", 1, 0) == 1
        proxy.cut()
        until(lambda: follower("EXISTS", "the primary's") == 0, "the key to be hidden")
        follower.pipeline(("SET", key, "v", "PX", 1) for key in names(100))
        until(lambda: follower("DBSIZE") <= 1, "the replica's own keys to be freed")
        assert follower("DBSIZE") == 1


def test_replica_announced_is_what_sentinel_reads(servers, server):
    follower = servers.replica_of(server, replica_announced="no").client()
    assert follower.info("replication")["replica_announced"] == 0
    follower("CONFIG", "SET", "replica-announced", "yes")
    assert follower.info("replication")["replica_announced"] == 1
