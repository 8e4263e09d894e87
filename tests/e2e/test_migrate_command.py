"""MIGRATE: a key leaves only once its target has confirmed it."""

import contextlib
import socket
import threading

import pytest

from harness.data import contents
from harness.events import heard, listen
from harness.poll import until
from harness.process import frozen
from harness.resp import encode

HOST = "127.0.0.1"
PATIENT = 20_000
CANNOT_READ = "IOERR error or timeout reading to target instance"


@contextlib.contextmanager
def scripted_target(replies, then_closes):
    """Gives the port of a target that sends these bytes, and reads nothing."""
    with socket.create_server((HOST, 0)) as listener, contextlib.ExitStack() as connections:

        def serve():
            connection = connections.enter_context(listener.accept()[0])
            connection.sendall(replies)
            if then_closes:
                connection.shutdown(socket.SHUT_WR)

        listener.settimeout(PATIENT / 1000)
        thread = threading.Thread(target=serve)
        thread.start()
        yield listener.getsockname()[1]
        thread.join()


@pytest.mark.parametrize(
    "route", ["venn venn", "venn redis", "venn redis7", "venn valkey", "redis venn"]
)
def test_keys_arrive_whole_with_their_lifetimes(servers, route):
    source, target = (servers.start(kind=kind) for kind in route.split())
    here, there = source.client(), target.client()
    many = [f"key{n}" for n in range(1200)]
    here.pipeline(("SET", key, key) for key in many)
    here("SADD", "ids", *range(0, 30_000, 3))
    here("SADD", "names", *many)
    here("SET", "brief\r\n", "x" * 100_000, "EX", 1000)
    expected = contents(source, deadlines=False)

    assert here("MIGRATE", HOST, target.port, "ids", 0, PATIENT) == "OK"
    keys = ["names", "missing", "brief\r\n", *many]
    assert here("MIGRATE", HOST, target.port, "", 0, PATIENT, "KEYS", *keys) == "OK"
    assert here("DBSIZE") == 0
    assert contents(target, deadlines=False) == expected
    assert 900 < there("TTL", "brief\r\n") <= 1000
    assert there("TTL", "ids") == -1


def test_replies_events_and_outcomes_match_redis(servers):
    requests = [
        "a 0 9000",
        "a 0 9000 AUTH wrong",
        "a 0 9000 AUTH pw",
        "a 3 0 COPY AUTH2 default pw",
        "missing 0 9000",
        "taken 0 9000 AUTH pw",
        "taken 0 9000 AUTH pw REPLACE",
        "_ 0 9000 AUTH pw KEYS a taken b",
        "_ 0 9000 AUTH pw KEYS a a",
        "_ 0 9000 KEYS",
        "a 0 9000 KEYS b",
        "a 0 9000 AUTH",
        "a 0 9000 AUTH2 default",
        "a 0 9000 NONSENSE",
        "a x 9000",
        "a 0 x",
        "a 0",
    ]

    def outcomes(kind):
        source, target = servers.start(kind=kind), servers.start(kind="redis", requirepass="pw")
        here, there, listener = source.client(), target.client(), listen(source, "Eg")
        there("AUTH", "pw")
        for request in requests:
            there.pipeline([["FLUSHALL"], ["SET", "taken", "theirs"]])
            here("MSET", "a", 1, "b", 2, "taken", 3)
            words = ["" if word == "_" else word for word in request.split()]
            reply = here.ask("MIGRATE", HOST, target.port, *words)
            values = [side("MGET", "a", "b", "taken") for side in (here, there)]
            yield request, reply, values, heard(listener), there.info("keyspace").keys()

    for ours, theirs in zip(outcomes("venn"), outcomes("redis"), strict=True):
        assert ours == theirs


def test_a_refused_database_gets_no_key_written_elsewhere(servers, client):
    target = servers.start()
    client("SET", "a", 1)
    error = client.error("MIGRATE", HOST, target.port, "a", 99, PATIENT, "REPLACE")
    assert error == "ERR Target instance replied with error: ERR DB index is out of range"
    assert (client("DBSIZE"), target.client()("DBSIZE")) == (1, 0)


def test_an_unreachable_target_costs_no_key(client, server):
    client("SET", "a", 1)
    with socket.socket() as unlistening:
        unlistening.bind((HOST, 0))
        for port in (unlistening.getsockname()[1], server.port + 65536):
            error = client.error("MIGRATE", HOST, port, "a", 0, 1000)
            assert error == "IOERR error or timeout connecting to the client"
    assert client("GET", "a") == b"1"


@pytest.mark.parametrize("closes", [True, False], ids=["closes", "falls silent"])
@pytest.mark.parametrize(
    ("replies", "left"),
    [
        (b"", [b"a", b"b"]),
        (b"+OK\r\n+OK", [b"a", b"b"]),
        (b"+OK\r\n+OK\r\n", [b"b"]),
        (b"+OK\r\n$3\r\n+OK\r\n", [b"a", b"b"]),
    ],
)
def test_only_confirmed_keys_leave(client, replies, left, closes):
    client("MSET", "a", 1, "b", 2)
    with scripted_target(replies, closes) as port:
        timeout = PATIENT if closes else 500
        assert client.error("MIGRATE", HOST, port, "", 0, timeout, "KEYS", "a", "b") == CANNOT_READ
    assert sorted(client("KEYS", "*")) == left


def test_deletions_reach_the_log_and_replicas_even_after_an_error(servers):
    source, target = servers.start(appendonly="yes"), servers.start()
    replica, client = servers.replica_of(source), source.client()
    target.client()("SET", "taken", 0)
    client("MSET", "a", 1, "taken", 2, "copied", 3)
    client("MIGRATE", HOST, target.port, "copied", 0, PATIENT, "COPY")
    error = client.error("MIGRATE", HOST, target.port, "", 0, PATIENT, "KEYS", "taken", "a")
    assert "BUSYKEY" in error
    assert client("WAIT", 1, PATIENT) == 1
    assert sorted(replica.client()("KEYS", "*")) == [b"copied", b"taken"]
    source.kill()
    assert not any(b"MIGRATE" in file.read_bytes() for file in source.dir.iterdir())
    source.start()
    assert sorted(source.client()("KEYS", "*")) == [b"copied", b"taken"]


def test_passwords_are_hidden(server, client):
    monitor = server.client()
    monitor("MONITOR")
    client("CONFIG", "SET", "slowlog-log-slower-than", 0)
    for login in (["AUTH", "sesame"], ["COPY", "AUTH2", "ann", "sesame"]):
        assert client("MIGRATE", HOST, server.port, "missing", 0, 1, *login) == "NOKEY"
        for record in (monitor.read(), repr(client("SLOWLOG", "GET", 1))):
            assert "(redacted)" in record
            assert "sesame" not in record


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        (["a", 0, 1, "COPY"], [b"a"]),
        (["", 0, 1, "AUTH", "keys", "KEYS", "a", "keys"], [b"a", b"keys"]),
    ],
)
def test_getkeys_knows_both_forms(client, words, keys):
    assert client("COMMAND", "GETKEYS", "MIGRATE", HOST, 1, *words) == keys


@contextlib.contextmanager
def stalled_migration(servers, server, *keys):
    """Gives a target that wakes, and so lets a MIGRATE of these keys succeed, after the block."""
    target, mover, watcher = servers.start(), server.client(), server.client()
    with frozen(target):
        mover.write(encode("MIGRATE", HOST, target.port, "", 0, PATIENT, "KEYS", *keys))
        until(lambda: watcher.info("clients")["blocked_clients"] == 1, "MIGRATE to wait")
        yield mover, target


@pytest.mark.venn_only
def test_only_writers_of_its_keys_wait_for_it(servers, server, client):
    client("SADD", "moving", *range(50_000))
    writer, transaction = server.client(), server.client()
    with stalled_migration(servers, server, "moving") as (mover, target):
        writer.write(encode("SADD", "moving", "late"))
        transaction.pipeline([["MULTI"], ["SISMEMBER", "moving", 1]])
        transaction.write(encode("EXEC"))
        until(lambda: client.info("clients")["blocked_clients"] == 3, "the others to wait")
        assert client("SCARD", "moving") == 50_000
        assert client("EVAL", "return redis.call('SADD', KEYS[1], 1)", 1, "other") == 1
        assert client.pipeline([["DBSIZE"], ["SAVE"]]) == [2, "OK"]
    assert (mover.read(), writer.read(), transaction.read()) == ("OK", 1, [0])
    assert client("SMEMBERS", "moving") == [b"late"]
    assert target.client()("SCARD", "moving") == 50_000


@pytest.mark.venn_only
@pytest.mark.parametrize(
    ("change", "reply", "here", "there"),
    [
        (["EVAL", "redis.call('SADD', 'a', 2)", 0], "TRYAGAIN", [b"a"], [b"b"]),
        (["EVAL", "redis.call('DEL', 'a')", 0], "OK", [], [b"b"]),
        (["FLUSHALL"], "OK", [], []),
        (["REPLICAOF", HOST, 0], "READONLY", [b"a", b"b"], [b"a", b"b"]),
    ],
)
def test_no_change_in_mid_flight_is_lost(servers, server, client, change, reply, here, there):
    client.pipeline([["SADD", "a", 1], ["SADD", "b", 1]])
    with stalled_migration(servers, server, "a", "b") as (mover, target):
        client(*change)
    assert mover.read().split()[0] == reply
    assert [sorted(side("KEYS", "*")) for side in (client, target.client())] == [here, there]


def test_it_runs_in_transactions_and_scripts_and_reuses_its_connection(servers, client):
    target = servers.start()
    there = target.client()
    client("MSET", "a", 1, "b", 2, "c", 3, "d", 4)
    requests = [["MIGRATE", HOST, target.port, key, 0, PATIENT] for key in "abcd"]
    before = there.info("stats")["total_connections_received"]
    client.pipeline(requests[:2])
    assert there.info("stats")["total_connections_received"] == before + 1
    assert client.pipeline([["MULTI"], requests[2], ["EXEC"]])[2] == ["OK"]
    assert client("EVAL", "return redis.call(unpack(ARGV))", 0, *requests[3]) == "OK"
    assert (client("DBSIZE"), there("DBSIZE")) == (0, 4)
