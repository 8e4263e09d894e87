"""Unmodified redis-sentinel fails Venn over, and Sentinel-aware clients carry on."""

import contextlib

from harness.data import assert_replicated, fill
from harness.poll import until
from harness.process import Server, free_port
from harness.programs import peer
from harness.servers import flags

VISITOR_SETS = ["visitors:ioredis", "visitors:go-redis"]


def start_sentinel(servers, primary, tls=None, quorum=2):
    port, conf = free_port(), servers.folder() / "sentinel.conf"
    conf.write_text(
        f"port {port}\n"
        "bind 127.0.0.1\n"
        f"sentinel monitor venn 127.0.0.1 {primary.port} {quorum}\n"
        "sentinel down-after-milliseconds venn 2000\n"
        "sentinel failover-timeout venn 5000\n"
    )
    command = [peer("redis", "sentinel"), conf]
    if tls:
        command += flags({"port": 0, "tls_port": port, "tls_replication": "yes"} | tls.settings())
    sentinel = servers.adopt(Server(command, conf.parent, port, clean_exit=False, tls=primary.tls))
    sentinel.await_log("+monitor")
    # Sentinel's usual periods would stretch this test to a minute.
    sentinel.client()("SENTINEL", "DEBUG", "INFO-PERIOD", 500, "PUBLISH-PERIOD", 300)
    return sentinel


def empty_conf(servers):
    """Sentinel records a node's new role with CONFIG REWRITE, which needs a file."""
    path = servers.folder() / "venn.conf"
    path.touch()
    return path


def await_load(server):
    """Waits for both clients to write some more."""
    client = server.client()
    for key in VISITOR_SETS:
        goal = client("SCARD", key) + 100
        until(lambda key=key, goal=goal: client("SCARD", key) >= goal, f"writes to {key}")


def test_failover_under_load(servers, node_example, go_example):
    commands = [node_example("ioredis-sentinel"), go_example("failover")]
    old = servers.start(empty_conf(servers))
    fill(old.client())
    replicas = [servers.replica_of(old, empty_conf(servers)) for _ in range(2)]
    sentinels = [start_sentinel(servers, old) for _ in range(3)]
    watchers = [sentinel.client() for sentinel in sentinels]

    def all_report(text):
        return all(text in watcher.info("sentinel")["master0"] for watcher in watchers)

    until(lambda: all_report("slaves=2,sentinels=3"), "the Sentinels to find everyone")
    ports = ",".join(str(sentinel.port) for sentinel in sentinels)
    writers = [servers.background(*run, env={"VENN_SENTINEL_PORTS": ports}) for run in commands]
    await_load(old)

    old.kill()
    (new,) = until(
        lambda: [node for node in replicas if all_report(f"address=127.0.0.1:{node.port},")],
        "the Sentinels to agree on a new primary",
    )
    await_load(new)
    old.start()

    new.client()("SET", "stop", 1)
    for writer in writers:
        assert writer.wait() == 0, writer.log

    def converged():
        # Sentinel closes the connections of a node as it gives it a new role.
        with contextlib.suppress(ConnectionError):
            assert_replicated(new, old, *(node for node in replicas if node is not new))
            return True

    until(converged, "the old primary to rejoin")
    assert new.client()("SCARD", "set:dense") == 20_000


def test_failover_over_tls(servers, authority):
    old = servers.start(empty_conf(servers), tls=authority)
    old.client()("SADD", "s", "a")
    new = servers.replica_of(old, empty_conf(servers), tls=authority)
    sentinel = start_sentinel(servers, old, authority, quorum=1)
    watcher = sentinel.client()
    until(
        lambda: any(b"ok" in row for row in watcher("SENTINEL", "REPLICAS", "venn")),
        "the replica's INFO",
    )
    old.kill()
    sentinel.await_log(f"+switch-master venn 127.0.0.1 {old.port} 127.0.0.1 {new.port}")
    assert new.client()("SADD", "s", "a", "b") == 1
