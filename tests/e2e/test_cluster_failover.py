"""A shard changes its primary, planned or not, and loses no write and no key."""

import math
import timeit

import pytest

from harness.cluster import HOST, Shards, hasten, ports_serving, slot_of, start_sentinel, tag_within
from harness.data import has_caught_up, names
from harness.poll import until
from harness.process import free_port, frozen
from harness.resp import encode
from harness.watched_cluster import WatchedCluster, ask, entry
from harness.writers import Writers

pytestmark = pytest.mark.venn_only

HALVES = {"a": "0-8191", "b": "8192-16383"}
TAG = tag_within(0, 99)  # in shard a
SLOT, KEY = slot_of(TAG), f"{{{TAG}}}s"


@pytest.mark.parametrize("order", ["sentinel", "coordinated", "cluster failover"])
def test_a_planned_switch_loses_nothing(servers, order):
    kind = "valkey" if order == "coordinated" else "redis"
    cluster = WatchedCluster(servers, {"a": 2}, HALVES, kind=kind)
    with Writers(cluster.ports(), [TAG]) as writers:
        for _ in range(2):
            writers.await_more()
            chosen = cluster.replicas("a")[-1]
            if order == "cluster failover":
                assert ask(chosen, "CLUSTER", "FAILOVER") == "OK"
            else:
                cluster.order_switch("a", *(["COORDINATED"] if kind == "valkey" else []))
            cluster.await_switch("a")
            assert order != "cluster failover" or cluster.shards["a"] is chosen
        writers.await_more()
    assert writers.lost(cluster.shards.sets()) == []
    assert set(writers.refusals) <= {"DISCONNECTED"}
    for node in cluster.nodes["a"]:
        is_replica = node is not cluster.shards["a"]
        assert (f"replicaof {HOST}" in (node.dir / "venn.conf").read_text()) == is_replica


def test_a_coordinated_switch_outside_cluster_mode_loses_nothing(servers):
    confs = [servers.folder() / "venn.conf" for _ in range(2)]
    for conf in confs:
        conf.touch()
    old = servers.start(confs[0])
    new = servers.replica_of(old, confs[1])
    sentinel = hasten(start_sentinel(servers, free_port(), {"venn": old.port}, kind="valkey"))
    with Writers([old.port, new.port], [TAG]) as writers:
        writers.await_more()
        until(
            lambda: ask(sentinel, "SENTINEL", "FAILOVER", "venn", "COORDINATED") == "OK",
            "a replica",
        )
        sentinel.await_log(f"+switch-master venn {HOST} {old.port} {HOST} {new.port}")
        writers.await_more()
    assert writers.lost({KEY.encode(): ask(new, "SMEMBERS", KEY)}) == []
    assert ask(old, "ROLE")[:3] == [b"slave", HOST.encode(), new.port]


@pytest.mark.parametrize("order", ["CLUSTER FAILOVER", "REPLICAOF NO ONE"])
def test_a_switch_without_sentinel_reaches_every_node_and_outlives_restarts(servers, order):
    shards = Shards(servers, HALVES)
    old, new, other = shards["a"], shards.add_replica("a"), shards.add_replica("a")
    nodes = [old, new, other, shards["b"]]

    def await_new_layout():
        wanted = [new.port, *sorted([old.port, other.port])]
        for node in nodes:
            client = node.client()
            until(lambda c=client: ports_serving(c, SLOT) == wanted, "the new roles")

    assert "Only Sentinel" in new.client().error("CLUSTER", "FAILOVER", "FORCE")
    assert "to a replica" in old.client().error("CLUSTER", "FAILOVER")
    with Writers([old.port], [TAG]) as writers:
        writers.await_more()
        assert new.client()(*order.split()) == "OK"
        await_new_layout()
        writers.await_more()
    assert writers.refusals == []
    for node in nodes:
        node.restart()
    await_new_layout()
    assert writers.lost({KEY.encode(): new.client()("SMEMBERS", KEY)}) == []


def long_transaction(client, seconds):
    """One that takes about so long, and adds 1 to KEY."""
    scores = f"{KEY}:scores"
    client("ZADD", scores, *(word for pair in enumerate(names(20_000)) for word in pair))
    heavy = ("ZUNIONSTORE", f"{KEY}:sums", 2, scores, scores)
    repeats = math.ceil(seconds / min(timeit.repeat(lambda: client(*heavy), number=1, repeat=3)))
    return [("MULTI",), ("INCR", KEY), *[heavy] * repeats, ("EXEC",)]


def test_a_primary_in_a_long_transaction_is_not_taken_for_silent(servers):
    shards = Shards(servers, HALVES, cluster_manual_failover_timeout=2500)
    nodes, primary = [shards["a"], shards.add_replica("a")], shards.client("a")
    *queued, last = long_transaction(primary, 4)
    assert primary("WAIT", 1, 0) == 1
    primary.pipeline(queued)
    primary.write(encode(*last))
    ask(nodes[1], "REPLICAOF", "NO", "ONE")  # It succeeds only if the transaction ends in time.
    assert primary.read()[0] == 1
    (leader,) = (node for node in nodes if ask(node, "ROLE")[0] == b"master")
    assert ask(leader, "GET", KEY) == b"1"


def test_a_replica_finishes_its_transaction_before_it_follows_the_successor(servers):
    shards = Shards(servers, HALVES)
    new, other, primary = shards.add_replica("a"), shards.add_replica("a"), shards.client("a")
    transaction = long_transaction(primary, 1.5)
    assert primary("WAIT", 2, 0) == 2
    with frozen(other):
        primary.pipeline(transaction)
        assert primary("WAIT", 1, 0) == 1
        assert ask(new, "REPLICAOF", "NO", "ONE") == "OK"
    until(lambda: ask(other, "ROLE")[2:4] == [new.port, b"connected"], "it to follow")
    reader, goal = other.client(), new.client().info("replication")
    until(lambda: has_caught_up(reader, goal), "it to catch up")
    assert reader.pipeline([("READONLY",), ("GET", KEY)])[1] == b"1"


@pytest.mark.parametrize("obstacle", ["flag", "no file", "replica's file", "primary's file"])
def test_a_switch_that_a_restart_would_undo_is_refused(servers, obstacle):
    shards = Shards(servers, HALVES)
    primary, conf = shards["a"], servers.folder() / "venn.conf"
    if obstacle == "flag":
        conf.write_text("\n".join(shards.lines))
        replica = servers.replica_of(primary, conf)
    elif obstacle == "no file":
        replica = servers.replica_of(primary, *" ".join(f"--{x}" for x in shards.lines).split())
    else:
        replica = shards.add_replica("a")
        conf = (replica if obstacle == "replica's file" else primary).dir / "venn.conf"
        conf.unlink()
        conf.mkdir()
    answer = ask(replica, "CLUSTER", "FAILOVER")
    if obstacle == "primary's file":
        primary.await_log("the new roles must go into the config file")
    else:
        assert "needs a config file" in answer
    assert (ask(primary, "SADD", KEY, 1), ask(replica, "ROLE")[0]) == (1, b"slave")


def test_a_replica_that_cannot_catch_up_is_not_promoted(servers):
    shards = Shards(servers, HALVES, cluster_manual_failover_timeout=300, appendonly="no")
    replica, primary = shards.add_replica("a").client(), shards.client("a")
    # A failover that is under way keeps the primary from handing over to this one.
    lagging = shards.add_replica("a")
    with frozen(lagging):
        primary("CONFIG", "SET", "repl-ping-replica-period", 1)
        primary("SADD", KEY, 1)
        primary("CLIENT", "SETNAME", "sentinel-test")
        primary("FAILOVER", "TO", HOST, lagging.port)
        replica("CONFIG", "SET", "cluster-manual-failover-timeout", 2500)
        assert "did not hand over" in replica.error("REPLICAOF", "NO", "ONE")
        primary("FAILOVER", "ABORT")
    assert (primary("ROLE")[0], replica("ROLE")[0]) == (b"master", b"slave")


@pytest.mark.parametrize("order", ["timeout", "force"])
def test_a_silent_primary_is_replaced(servers, order):
    cluster = WatchedCluster(servers, {"a": 1}, HALVES)
    (replica,) = cluster.replicas("a")
    with frozen(cluster.shards["a"]):
        if order == "force":
            assert ask(replica, "CLUSTER", "FAILOVER", "FORCE") == "OK"
        until(lambda: ask(replica, "SADD", KEY, 1) == 1, "the replica to lead")
    cluster.await_switch("a")
    assert cluster.shards.sets() == {KEY.encode(): [b"1"]}


def test_a_primary_that_has_become_a_replica_is_replaced(servers):
    cluster = WatchedCluster(servers, {"a": 1}, HALVES)
    (replica,), outsider = cluster.replicas("a"), servers.start()
    assert ask(cluster.shards["a"], "REPLICAOF", HOST, outsider.port) == "OK"
    writer = outsider.client()
    until(lambda: writer("INCR", "n") and ask(replica, "SADD", KEY, 1) == 1, "the replica to lead")


def test_a_key_stays_at_its_source_until_the_target_s_replica_has_it(servers):
    cluster = WatchedCluster(servers, {"b": 1}, HALVES)
    shards, (replica,) = cluster.shards, cluster.replicas("b")
    source = shards.client("a")
    source("SADD", KEY, *names(100_000))
    shards.open_move(SLOT, "a", "b")
    migration = ["MIGRATE", HOST, shards["b"].port, KEY, 0, 2000]
    with frozen(replica):
        assert "NOREPLICAS" in source.error(*migration)
        # The target no longer hears of it, but Sentinel may still promote it.
        shards.client("b")("CLIENT", "KILL", "TYPE", "replica")
        assert "NOREPLICAS" in source.error(*migration)
    assert source("SCARD", KEY) == 100_000
    assert shards.client("b")("DBSIZE") == 0

    cluster.settle()
    source(*shards.migration("b", [KEY]))
    shards["b"].kill()
    until(lambda: ask(replica, "CLUSTER", "SETSLOT", SLOT, "NODE", "b") == "OK", "the failover")
    assert ask(replica, "SCARD", KEY) == 100_000
    moved = f"MOVED {SLOT} {HOST}:{replica.port}"
    until(lambda: source.ask("SCARD", KEY) == moved, "the source to learn of the new owner")


def test_a_key_stays_at_its_source_until_an_absent_replica_is_known_to_be_down(servers):
    cluster = WatchedCluster(servers, {"a": 1}, HALVES)
    shards, (replica,) = cluster.shards, cluster.replicas("a")
    source = shards.client("a")
    source("SADD", KEY, 1)
    shards.open_move(SLOT, "a", "b")
    patience = ["SENTINEL", "SET", "a", "down-after-milliseconds"]
    ask(cluster.sentinels[0], *patience, 60_000)
    replica.stop()
    assert "NOREPLICAS" in source.error("MIGRATE", HOST, shards["b"].port, KEY, 0, 1000)
    source.pipeline([("MULTI",), shards.migration("b", [KEY])])
    assert "cannot wait" in source.ask("EXEC")[0]
    assert (source("SCARD", KEY), shards.client("b")("DBSIZE")) == (1, 0)
    ask(cluster.sentinels[0], *patience, 2000)
    shards.finish_move(SLOT, "a", "b")
    assert shards.client("b")("SCARD", KEY) == 1


def test_no_client_follows_a_key_before_the_source_s_replica_has_let_it_go(servers):
    shards = Shards(servers, HALVES)
    source, writer, watcher, replica = (shards.client("a") for _ in range(4))
    replica.write(encode("PSYNC", "?", -1))
    until(lambda: "online" in watcher.info("replication").get("slave0", ""), "the sync")
    source("SADD", KEY, 1)
    shards.open_move(SLOT, "a", "b")

    def acknowledge_all_but_the_deletion():
        state = watcher.info()
        if "db0" in state:
            replica.write(encode("REPLCONF", "ACK", state["master_repl_offset"]))
        return "db0" not in state

    source.write(encode(*shards.migration("b", [KEY])))
    until(acknowledge_all_but_the_deletion, "the key to leave")
    writer.write(encode("SADD", KEY, 2))
    until(lambda: watcher.info("clients")["blocked_clients"] == 2, "both to wait")
    replica.write(encode("REPLCONF", "ACK", watcher.info()["master_repl_offset"]))
    assert source.read() == "OK"
    assert writer.read().startswith("ASK")


def test_only_sentinel_changes_the_primary_of_a_shard_that_it_watches(servers):
    cluster = WatchedCluster(servers, {"a": 1}, HALVES)
    assert ask(cluster.shards["a"], "FAILOVER") == "ERR FAILOVER not allowed in cluster mode."
    (replica,) = cluster.replicas("a")
    assert ask(replica, "REPLICAOF", "NO", "ONE") == "OK"
    assert ask(cluster.shards["a"], "SADD", KEY, 1) == 1
    assert ask(replica, "SADD", KEY, 2).startswith("MOVED")
    seen = entry(ask(cluster.sentinels[0], "SENTINEL", "MASTER", "a"))
    assert int(seen[b"port"]) == cluster.shards["a"].port
