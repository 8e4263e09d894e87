"""Shards with replicas and Sentinels, whose roles keep changing."""

import contextlib

from .cluster import THIRDS, Shards, hasten, ports_serving, start_sentinel
from .poll import until
from .process import free_port
from .resp import Client, Error


def ask(node, *command):
    """On a connection of its own, since Sentinel closes a node's as it gives it a role."""
    try:
        with contextlib.closing(Client(("127.0.0.1", node.port))) as client:
            return client.ask(*command)
    except OSError as error:
        return Error(f"DISCONNECTED {error}")


def entry(pairs):
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


class WatchedCluster:
    """`shards` always has each shard's primary, as of the last `settle`."""

    def __init__(self, servers, replicas, ranges=THIRDS, sentinels=1, kind="redis"):
        ports = [free_port() for _ in range(sentinels)]
        self.shards = Shards(servers, ranges, ports)
        self.nodes = {
            name: [primary, *(self.shards.add_replica(name) for _ in range(replicas.get(name, 0)))]
            for name, primary in self.shards.items()
        }
        patience, quorum = "sentinel failover-timeout {name} 4000", sentinels // 2 + 1
        self.sentinels = [
            hasten(
                start_sentinel(
                    servers, port, self.shards.ports, patience, kind=kind, quorum=quorum
                ),
                is_alone=sentinels == 1,
            )
            for port in ports
        ]
        self.settle()

    def all_nodes(self):
        return [node for nodes in self.nodes.values() for node in nodes]

    def ports(self):
        return [node.port for node in self.all_nodes()]

    def replicas(self, name):
        return [node for node in self.nodes[name] if node is not self.shards[name]]

    def replicas_of(self, port):
        return next(len(all) - 1 for all in self.nodes.values() if port in (n.port for n in all))

    def settle(self):
        """Waits until all nodes and Sentinels agree on every shard, and its replicas follow."""
        for name in self.nodes:
            self.shards[name] = until(
                lambda name=name: self._agreed_primary(name), f"{name} to settle"
            )
        until(self._have_one_layout, "all nodes to give the same slots")

    def await_switch(self, name):
        old = self.shards[name]
        until(lambda: self._agreed_primary(name) not in (None, old), f"{name} to switch")
        self.settle()

    def order_switch(self, name, *options):
        order = ["SENTINEL", "FAILOVER", name, *options]
        until(lambda: ask(self.sentinels[0], *order) == "OK", "Sentinel to take the order")

    def owner_of(self, slot):
        port = ports_serving(self.shards.client(next(iter(self.shards))), slot)[0]
        return next(name for name, node in self.shards.items() if node.port == port)

    def _agreed_primary(self, name):
        roles = {node: ask(node, "ROLE") for node in self.nodes[name]}
        primaries = [node for node, role in roles.items() if role[0] == b"master"]
        if len(primaries) != 1:
            return None
        (primary,) = primaries
        following = [primary.port, b"connected"]
        if any(role[2:4] != following for node, role in roles.items() if node is not primary):
            return None
        agree = all(self._sees_in_order(sentinel, name, primary) for sentinel in self.sentinels)
        return primary if agree else None

    def _sees_in_order(self, sentinel, name, primary):
        seen = entry(ask(sentinel, "SENTINEL", "MASTER", name))
        replicas = [entry(each) for each in ask(sentinel, "SENTINEL", "REPLICAS", name)]
        healthy = [(each[b"flags"], each[b"master-link-status"]) for each in replicas]
        return (
            (int(seen[b"port"]), seen[b"flags"]) == (primary.port, b"master")
            and int(seen[b"num-other-sentinels"]) == len(self.sentinels) - 1
            and healthy == [(b"slave", b"ok")] * (len(self.nodes[name]) - 1)
        )

    def _have_one_layout(self):
        first, *others = (ask(node, "CLUSTER", "SLOTS") for node in self.all_nodes())
        if isinstance(first, Error) or any(other != first for other in others):
            return False
        listed = {(run[2][1], len(run) - 2) for run in first}
        return listed <= {(node.port, len(self.nodes[name])) for name, node in self.shards.items()}
