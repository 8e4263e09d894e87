"""Shards of real processes, and their operator."""

import binascii
import itertools

from .poll import PATIENCE, until
from .process import Server, free_port
from .programs import attempt, peer, redis_cli

HOST = "127.0.0.1"
SLOTS = 16384
THIRDS = {"a": "0-5460", "b": "5461-10922", "c": "10923-16383"}
TIMEOUT = int(PATIENCE * 1000)


def slot_of(tag):
    return binascii.crc_hqx(str(tag).encode(), 0) % SLOTS


def tag_within(first, last):
    return next(f"t{n}" for n in itertools.count() if first <= slot_of(f"t{n}") <= last)


class Shards(dict):
    """The first primary of each shard, by the shard's name. Each has a log and a config file."""

    def __init__(self, servers, ranges=THIRDS, sentinel_ports=(), lines=(), login=(), **settings):
        self._servers, self._settings, self.login = servers, settings, login
        self.ports = {name: free_port() for name in ranges}
        self.lines = [
            "cluster-enabled yes",
            "appendonly yes",
            *lines,
            *(f"cluster-shard {n} {HOST} {self.ports[n]} {slots}" for n, slots in ranges.items()),
            *(f"cluster-sentinel {HOST} {port}" for port in sentinel_ports),
        ]
        self.update({name: self.start(port) for name, port in self.ports.items()})

    def start(self, port=None, lines=None):
        conf = self._servers.folder() / "venn.conf"
        conf.write_text("\n".join(lines or self.lines) + "\n")
        place = {"tls_port" if self._settings.get("tls") else "port": port or free_port()}
        return self._servers.start(conf, dir=conf.parent, **place, **self._settings)

    def add_replica(self, name):
        replica = self.start(lines=[*self.lines, f"replicaof {HOST} {self.ports[name]}"])
        client = self.client(replica)
        until(lambda: client.info("replication")["master_link_status"] == "up", "the first sync")
        return replica

    def client(self, node):
        """For a server, or a shard's name."""
        client = self.get(node, node).client()
        if self.login:
            client("AUTH", *self.login)
        return client

    def cli(self, verb, *options, expected=0):
        """Runs `redis-cli --cluster`, and returns what it printed."""
        flags = self._settings["tls"].cli_flags() if self._settings.get("tls") else []
        if self.login:
            flags += ["--user", self.login[0], "--pass", self.login[1]]
        entry = f"{HOST}:{next(iter(self.values())).port}"
        done = attempt(redis_cli(), *flags, "--cluster", verb, entry, *options, "--cluster-yes")
        assert done.returncode == expected, done.stdout[-3000:]
        return done.stdout

    def id_of(self, name):
        return self.client(name)("CLUSTER", "MYID").decode()

    def reshard(self, source, target, count):
        ends = ["--cluster-from", self.id_of(source), "--cluster-to", self.id_of(target)]
        self.cli("reshard", *ends, "--cluster-slots", count)

    def open_move(self, slot, source, target):
        self.client(target)("CLUSTER", "SETSLOT", slot, "IMPORTING", source)
        self.client(source)("CLUSTER", "SETSLOT", slot, "MIGRATING", target)

    def migration(self, target, keys):
        login = ["AUTH2", *self.login] if self.login else []
        return [
            "MIGRATE",
            HOST,
            self[target].port,
            "",
            0,
            TIMEOUT,
            "REPLACE",
            *login,
            "KEYS",
            *keys,
        ]

    def finish_move(self, slot, source, target):
        """As docs/scaling.md says to."""
        client = self.client(source)
        while keys := client("CLUSTER", "GETKEYSINSLOT", slot, 100):
            client(*self.migration(target, keys))
        for name in dict.fromkeys([target, source, *self]):
            self.client(name)("CLUSTER", "SETSLOT", slot, "NODE", target)

    def sets(self):
        """Every set's members. No key may be on two shards, or on one that does not serve it."""
        found = {}
        for name in self:
            client = self.client(name)
            keys = sorted(client.scan("SCAN", options=("TYPE", "set", "COUNT", 1000)))
            assert not found.keys() & keys
            found.update(zip(keys, client.pipeline(("SMEMBERS", key) for key in keys), strict=True))
        return found


def start_sentinel(servers, port, primaries, *lines, tls=None, kind="redis", quorum=1):
    """`primaries` maps each shard's name to its port. In a line, {name} stands for each shard."""
    conf = servers.folder() / "sentinel.conf"
    text = [f"bind {HOST}", "port 0" if tls else f"port {port}"]
    if tls:
        text += [f"tls-port {port}", "tls-replication yes"]
        text += [f"{name.replace('_', '-')} {path}" for name, path in tls.settings().items()]
    lines = ["sentinel down-after-milliseconds {name} 2000", *lines]
    for name, primary in primaries.items():
        text.append(f"sentinel monitor {name} {HOST} {primary} {quorum}")
        text += [line.format(name=name) for line in lines if "{name}" in line]
    conf.write_text("\n".join([*text, *(line for line in lines if "{name}" not in line), ""]))
    context = tls and tls.context(tls.client)
    command = [peer(kind, "sentinel"), conf]
    sentinel = servers.adopt(Server(command, conf.parent, port, clean_exit=False, tls=context))
    sentinel.await_log("+monitor")
    return sentinel


def hasten(sentinel, is_alone=True):
    """Sentinel's usual periods would stretch a test to a minute."""
    # It demotes a replica that has led for four of these. Another Sentinel's word that it has
    # promoted that replica can take over a second.
    publish_period = 200 if is_alone else 700
    sentinel.client()("SENTINEL", "DEBUG", "INFO-PERIOD", 300, "PUBLISH-PERIOD", publish_period)
    return sentinel


def ports_serving(client, slot):
    """The primary's port, and then the replicas'."""
    for first, last, *nodes in client("CLUSTER", "SLOTS"):
        if first <= slot <= last:
            return [node[1] for node in nodes]
    return []


def await_serving(client):
    until(lambda: b"cluster_state:ok" in client("CLUSTER", "INFO"), "the node to serve")
