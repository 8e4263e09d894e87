"""Writers lose nothing through a random series of switches, slot moves, restarts and kills.

scripts/soak-cluster runs this at length.
"""

import collections
import itertools
import os
import random

import pytest

from harness.cluster import slot_of
from harness.poll import until
from harness.resp import Error
from harness.watched_cluster import WatchedCluster, ask
from harness.workload import SEED
from harness.writers import Writers

pytestmark = pytest.mark.venn_only

EVENTS = int(os.environ.get("VENN_SOAK_EVENTS", "8"))
TAGS = range(60)


class Operator:
    def __init__(self, cluster, seed):
        self.cluster, self.shards, self.rng = cluster, cluster.shards, random.Random(seed)

    def any_shard(self):
        return self.rng.choice(list(self.shards))

    def sentinel_switch(self):
        self.cluster.order_switch(name := self.any_shard())
        self.cluster.await_switch(name)

    def cluster_failover(self):
        chosen = self.rng.choice(self.cluster.replicas(name := self.any_shard()))
        assert ask(chosen, "CLUSTER", "FAILOVER") == "OK"
        self.cluster.await_switch(name)
        assert self.shards[name] is chosen

    def restart(self):
        self.rng.choice(self.cluster.all_nodes()).restart()

    def kill(self):
        victim = self.rng.choice(self.cluster.all_nodes())
        victim.kill()
        victim.start()

    def kill_and_fail_over(self, name=None):
        victim = self.shards[name := name or self.any_shard()]
        victim.kill()
        replicas = self.cluster.replicas(name)
        until(lambda: any(ask(node, "ROLE")[0] == b"master" for node in replicas), "a promotion")
        victim.start()

    def move(self, interrupt=lambda name: None):
        slot = slot_of(self.rng.choice(TAGS))
        source = self.cluster.owner_of(slot)
        target = self.rng.choice([name for name in self.shards if name != source])
        steps = [
            lambda: self.set_slot(target, slot, "IMPORTING", source),
            lambda: self.set_slot(source, slot, "MIGRATING", target),
            lambda: self.drain(slot, source, target),
            lambda: self.set_slot(target, slot, "NODE", target),
            lambda: self.set_slot(source, slot, "NODE", target),
        ]
        interrupted = self.rng.randrange(1, len(steps))
        for number, step in enumerate(steps):
            if number == interrupted:
                interrupt(self.rng.choice([source, target]))
            while not step():
                self.cluster.settle()

    def move_during_a_switch(self):
        old = {}

        def begin_switch(name):
            old[name] = self.shards[name]
            self.cluster.order_switch(name)

        self.move(begin_switch)
        ((name, primary),) = old.items()
        if self.shards[name] is primary:
            self.cluster.await_switch(name)

    def move_during_a_kill(self):
        self.move(self.kill_and_fail_over)

    def set_slot(self, name, *words):
        return ask(self.shards[name], "CLUSTER", "SETSLOT", *words) == "OK"

    def drain(self, slot, source, target):
        while keys := ask(self.shards[source], "CLUSTER", "GETKEYSINSLOT", slot, 100):
            if isinstance(keys, Error):
                return False
            if isinstance(ask(self.shards[source], *self.shards.migration(target, keys)), Error):
                return False
        return True


PLANNED = ["sentinel_switch", "move", "cluster_failover", "restart", "move_during_a_switch"]
HARD = ["kill_and_fail_over", "move_during_a_kill", "kill"]


@pytest.mark.parametrize("kinds", [PLANNED, HARD + PLANNED], ids=["planned", "with_kills"])
def test_no_acknowledged_write_is_lost(servers, kinds):
    cluster = WatchedCluster(servers, {"a": 2, "b": 1, "c": 1}, sentinels=3)
    operator, done = Operator(cluster, SEED), collections.Counter()
    rounds = (operator.rng.sample(kinds, len(kinds)) for _ in itertools.count())
    # A kill may lose a write that has not reached the replicas.
    replicas_of = cluster.replicas_of if "kill" in kinds else lambda port: 0
    with Writers(cluster.ports(), TAGS, replicas_of=replicas_of) as writers:
        for kind in itertools.islice(itertools.chain.from_iterable(rounds), EVENTS):
            writers.await_more()
            getattr(operator, kind)()
            cluster.settle()
            done[kind] += 1
    lost = writers.lost(cluster.shards.sets())
    rescues = sum(len(list(node.dir.glob("*.rescued-*"))) for node in cluster.all_nodes())
    writes = len(writers.acknowledged)
    print(f"soak: {dict(done)}; {writes} writes, {len(lost)} lost; {rescues} rescue snapshots")
    assert lost == []
    assert rescues == 0 or "kill" in kinds
    cluster.shards.cli("check")
