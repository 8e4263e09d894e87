"""A server that is loading, or failing to stop, still answers each command rightly."""

import os
import signal

import pytest

from harness.data import names
from harness.disk import FALLIBLE_DISK, full_disk
from harness.poll import until
from harness.process import READY, free_port
from harness.programs import peer, run
from harness.resp import Error, encode
from harness.rows import rows

pytestmark = pytest.mark.venn_only


@pytest.fixture
def loading(servers, request):
    """Gives a server in the middle of a load that outlasts any test, and a client of it."""
    folder = servers.folder()
    log = encode("SADD", "a", *names(200_000)) + encode("SADD", "b", *names(200_000, "other"))
    (folder / "appendonly.aof").write_bytes(log + encode("SUNIONSTORE", "c", "a", "b") * 200_000)
    port, flags = free_port(), []
    if hasattr(request, "param"):
        (folder / "dump.rdb.slots").write_text("0,9,b,,,1\n")
        shards = [f"a 127.0.0.1 {port} 0-16383", f"b 127.0.0.1 {free_port()}"]
        flags = ["--cluster-enabled yes", *(f"--cluster-shard {shard}" for shard in shards)]
    settings = {"appendonly": "yes", "save": "3600 1", "requirepass": "pw"}
    server = servers.spawn(*flags, dir=folder, port=port, **settings)
    server.await_log("is starting")
    client = server.client()
    assert client("AUTH", "pw") == "OK"
    return server, client


@pytest.mark.parametrize("ending", ["SIGTERM", "SHUTDOWN"])
def test_probes_are_answered_during_a_load_which_can_be_ended(loading, ending):
    server, probe = loading
    files = {path: path.read_bytes() for path in server.dir.iterdir()}
    assert probe.error("PING").startswith("LOADING")
    waiter = server.client()
    waiter("AUTH", "pw")
    waiter.write(encode("SCARD", "a"))
    until(lambda: probe.info()["blocked_clients"] == 1, "the data command to wait")
    state = probe.info("persistence")
    assert state["loading"] == 1
    assert 0 < state["loading_loaded_bytes"] < state["loading_total_bytes"]

    if ending == "SHUTDOWN":
        probe.write(encode("SHUTDOWN"))
    assert (server.stop(signal.SIGTERM) if ending == "SIGTERM" else server.wait()) == 0
    assert waiter.last_words() == b""
    assert READY not in server.log
    assert {path: path.read_bytes() for path in server.dir.iterdir()} == files


def test_the_loading_flags_are_those_of_redis(servers, client):
    ours, theirs = rows(client), rows(servers.start(kind="redis").client())
    common = ours.keys() & theirs.keys()
    assert len(common) > 150
    differing = {
        n for n in common if ("loading" in ours[n].flags) != ("loading" in theirs[n].flags)
    }
    assert differing == set()


def test_a_sentinel_s_commands_are_answered_during_a_load(loading):
    server, probe = loading
    listener = server.client()
    listener.pipeline([("AUTH", "pw"), ("SUBSCRIBE", "__sentinel__:hello")])
    assert probe("PUBLISH", "__sentinel__:hello", "hi") == 1
    assert listener.read()[2] == b"hi"
    assert probe.error("PING").startswith("LOADING")
    queue = [("WATCH", "c"), ("UNWATCH",), ("MULTI",), ("CONFIG", "SET", "timeout", 7), ("EXEC",)]
    assert probe.pipeline(queue)[-1] == ["OK"]
    assert probe.error("CONFIG", "SET", "appendonly", "no").startswith("LOADING")


@pytest.mark.parametrize("loading", ["cluster"], indirect=True)
def test_a_loading_node_gives_the_slots_as_they_are_now(loading):
    server, probe = loading
    runs = probe("CLUSTER", "SLOTS")
    assert [(*run[:2], run[2][1] == server.port) for run in runs] == [
        (0, 9, False),
        (10, 16383, True),
    ]
    assert probe.info("persistence")["loading"] == 1


def test_a_data_command_waits_for_the_load(servers):
    folder = servers.folder()
    log = encode("SADD", "a", *names(100_000)) + encode("SUNIONSTORE", "b", "a", "a") * 30
    (folder / "appendonly.aof").write_bytes(log + encode("SADD", "b", "last"))
    server = servers.spawn(dir=folder, appendonly="yes")
    server.await_log("is starting")
    assert server.client()("SCARD", "b") == 100_001


@pytest.mark.parametrize("then", [("SHUTDOWN",), ("SMEMBERS", "big"), ("WAIT", 1, 100)])
def test_each_command_gets_one_whole_reply_on_a_full_disk(servers, then):
    server = servers.start(appendonly="yes", under=FALLIBLE_DISK)
    client = server.client()
    client("SADD", "big", *names(100_000))
    with full_disk(server, 1):
        client.write(encode("SADD", "s", "a") + encode(*then) + encode("ECHO", "in step"))
        refusal, second, last = client.read(), client.read(), client.read()
    assert refusal.startswith("MISCONF")
    assert last == b"in step"
    if then == ("SHUTDOWN",):
        assert second == Error("ERR Errors trying to SHUTDOWN. Check logs.")
    else:
        assert second == 0 or len(second) == 100_000


def test_valkey_cli_finds_the_big_keys(server, client):
    client("SADD", "largest", *names(10))
    assert "1 sets with 10 members" in run(peer("valkey", "cli"), "-p", server.port, "--bigkeys")


def test_a_shutdown_ends_a_busy_script_and_then_waits_for_replicas(servers):
    primary = servers.start(busy_reply_threshold=10)
    replica, client = servers.replica_of(primary), primary.client()
    os.kill(replica.pid, signal.SIGSTOP)
    try:
        client.pipeline(("SET", key, "x" * 1_000_000) for key in names(30))
        client.write(encode("EVAL", "while true do end", 0))
        primary.await_log("busy-reply-threshold")
        os.kill(primary.pid, signal.SIGTERM)
        primary.await_log("Waiting for replicas")
    finally:
        os.kill(replica.pid, signal.SIGCONT)
    assert primary.wait() == 0
    assert replica.client()("DBSIZE") == 30
