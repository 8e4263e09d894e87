"""ioredis, go-redis and redis-py write steadily through all that can happen to a cluster."""

import contextlib
import re

import pytest

from harness.cluster import (
    Shards,
    await_serving,
    hasten,
    ports_serving,
    slot_of,
    start_sentinel,
    tag_within,
)
from harness.data import has_caught_up
from harness.poll import until
from harness.process import free_port, frozen
from harness.resp import encode

pytestmark = pytest.mark.venn_only

PAGES = 200
# Each shard starts with about a third of the pages.
PAGES_OF_A = sorted((page for page in range(PAGES) if slot_of(page) <= 5460), key=slot_of)


class Writers:
    def __init__(self, servers, commands, nodes):
        env = {"VENN_PORTS": ",".join(str(node.port) for node in nodes)}
        self._running = {name: servers.background(*run, env=env) for name, run in commands.items()}
        self.await_more()

    def acknowledged(self):
        logs = {name: writer.log for name, writer in self._running.items()}
        return {name: len(re.findall(r"^\d+\n", log, re.MULTILINE)) for name, log in logs.items()}

    def complaints(self):
        return [line for writer in self._running.values() for line in writer.log.split("\n")
                if line and not line.isdigit()]  # fmt: skip

    def await_more(self, count=20):
        goals = {name: done + count for name, done in self.acknowledged().items()}
        until(lambda: all(self.acknowledged()[n] >= goals[n] for n in goals), "more writes")

    def stop(self, shards):
        """Returns the (writer, visitor) of each acknowledged write that the shards lack."""
        for name in shards:
            shards.client(name).ask("SET", "stop", 1)
        for writer in self._running.values():
            assert writer.wait() == 0, writer.log
        sets = {key.decode(): set(members) for key, members in shards.sets().items()}
        return [
            (name, visitor)
            for name, count in self.acknowledged().items()
            for visitor in range(1, count + 1)
            if b"%d" % visitor not in sets.get(f"{name}:{{{visitor % PAGES}}}", ())
        ]


@pytest.fixture
def start_writers(servers, node_example, go_example, python_example):
    commands = {
        "ioredis": node_example("ioredis-cluster"),
        "go-redis": go_example("cluster"),
        "redis-py": python_example("cluster_visitors"),
    }
    return lambda nodes: Writers(servers, commands, nodes)


def test_one_node(servers, start_writers):
    lone = Shards(servers, {})
    lone["only"] = lone.start()
    writers = start_writers(lone.values())
    assert writers.complaints() == []
    lone["only"].restart()
    writers.await_more()
    assert writers.stop(lone) == []


def test_three_shards_through_moves_kills_and_restarts(servers, start_writers):
    shards = Shards(servers)
    writers = start_writers(shards.values())
    writers.await_more(PAGES)
    shards.reshard("a", "b", slot_of(PAGES_OF_A[5]) + 1)
    writers.await_more()
    assert not any("retrying" in line for line in writers.complaints())

    for victim, page in zip("ab", PAGES_OF_A[-2:], strict=True):
        slot, source = slot_of(page), shards.client("a")
        shards.open_move(slot, "a", "b")
        first, *rest = source("CLUSTER", "GETKEYSINSLOT", slot, 10)
        source(*shards.migration("b", [first]))
        writers.await_more(PAGES // 2)
        # The victim dies while a MIGRATE is on the wire.
        with frozen(shards["b"]):
            source.write(encode(*shards.migration("b", rest)))
            watcher = shards.client("a")
            until(lambda w=watcher: w.info("clients")["blocked_clients"], "MIGRATE to wait")
            shards[victim].kill()
        shards[victim].start()
        writers.await_more(PAGES // 2)
        shards.finish_move(slot, "a", "b")

    for node in shards.values():
        node.restart()
        writers.await_more()
    assert writers.stop(shards) == []
    shards.cli("check")


def test_failover_in_the_middle_of_a_move(servers, start_writers):
    dead, port = free_port(), free_port()
    shards = Shards(servers, sentinel_ports=[dead, port])
    old, new = shards["a"], shards.add_replica("a")
    assert old.client().error("GET", "a") == "CLUSTERDOWN The cluster is down"
    hasten(start_sentinel(servers, port, shards.ports))
    other = shards.client("c")
    until(lambda: ports_serving(other, 0) == [old.port, new.port], "c to learn of the replica")
    for name in shards:
        await_serving(shards.client(name))
    writers = start_writers(shards.values())
    shards.reshard("a", "b", 10)
    shards.open_move(slot := slot_of(PAGES_OF_A[-1]), "a", "b")
    writers.await_more(PAGES)

    replicated, goal = writers.acknowledged(), old.client().info("replication")
    follower = new.client()
    until(lambda: has_caught_up(follower, goal), "the replica to catch up")
    old.kill()
    until(lambda: ports_serving(other, 10)[0] == new.port, "c to learn of the failover")
    sent = writers.acknowledged()
    writers.await_more(PAGES)
    shards["a"] = new
    assert ports_serving(new.client(), 9)[0] == shards["b"].port
    shards.finish_move(slot, "a", "b")

    # It comes back believing that it leads, and must take no write.
    old.start()
    key = tag_within(100, 200)
    assert old.client().error("SET", key, 1).startswith(("MOVED", "CLUSTERDOWN"))

    def has_rejoined():
        # Sentinel closes a node's connections as it gives it a new role.
        with contextlib.suppress(ConnectionError):
            return old.client().info("replication").get("master_link_status") == "up"

    until(has_rejoined, "the old primary to rejoin")
    until(lambda: ports_serving(other, 10) == [new.port, old.port], "c to learn of that")
    new.restart()  # no line has its address
    writers.await_more(PAGES // 2)
    for name, visitor in writers.stop(shards):
        assert replicated[name] < visitor <= sent[name] + 1
        assert visitor % PAGES in PAGES_OF_A
    shards.cli("check")
