"""HOTKEYS, which needs no eviction policy."""

import re

import pytest

from harness.data import names
from harness.poll import until
from harness.rows import fields

START = ("HOTKEYS", "START", "METRICS", 2, "CPU", "NET")
# What depends on a clock.
TIMES = re.compile(r"(-us|-ms)', (\d+|\[.*?\])")
SESSION = """GET; STOP; RESET; START; START METRICS; START x 1 CPU; START METRICS 1;
    START METRICS 0 CPU; START METRICS 2 cpu CPU; START METRICS 1 x; START METRICS 1 CPU COUNT;
    START METRICS 1 CPU COUNT 65; START METRICS 1 CPU DURATION 0; START METRICS 1 CPU SAMPLE 0;
    START METRICS 1 CPU x y; START METRICS 1 NET SLOTS 0 1; START METRICS 1 NET SLOTS 2 1;
    START METRICS 1 NET SLOTS 1 16384; START METRICS 1 NET SLOTS 2 1 1;
    START METRICS 1 NET SLOTS 1 1 SLOTS 1 2; START METRICS 2 NET CPU SAMPLE 2 SLOTS 3 9 1 2; GET;
    STOP; START METRICS 1 CPU; GET; START x; RESET; STOP; STOP; GET; RESET; GET"""


def report(client):
    return fields(client("HOTKEYS", "GET")[0])


def ranking(client, metric):
    flat = report(client)[metric]
    return dict(zip(flat[::2], flat[1::2], strict=True))


def twins(servers, protocol, cluster):
    pair = [
        servers.start(kind=kind, cluster_enabled=cluster).client(protocol)
        for kind in ("venn", "redis")
    ]
    if cluster == "yes":
        pair[1]("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        until(lambda: b"cluster_state:ok" in pair[1]("CLUSTER", "INFO"), "Redis to serve")
    return pair


@pytest.mark.parametrize(("version", "cluster"), [(2, "yes"), (3, "no")])
def test_replies_are_redis_s(servers, version, cluster):
    clients = twins(servers, version, cluster)

    def compare(*request):
        ours, theirs = (TIMES.sub(r"\1", repr(client.ask(*request))) for client in clients)
        assert ours == theirs, request

    for request in SESSION.split(";"):
        compare("HOTKEYS", *request.split())
    for options in [("COUNT", 3), ("SLOTS", 1, 15495)]:
        compare(*START, *options)
        compare("SADD", "{a}s", "member")
        compare("SET", "b", "x" * 500)
        if "SLOTS" not in options:  # under which Redis overlooks a script
            compare("EVAL", "return redis.call('GET', KEYS[1])", 1, "{a}script")
        compare("MGET", "{a}s", "{a}other")
        compare("PING")
        compare("HOTKEYS", "GET")
        compare("HOTKEYS", "STOP")


@pytest.mark.venn_only
def test_a_late_hot_key_stands_out_among_more_than_can_be_kept(client):
    client(*START, "COUNT", 1)
    before = client.info("memory")["used_memory"]
    client.pipeline(("SCARD", key) for key in names(30_000))
    client.pipeline(("SCARD", each) for key in names(5000) for each in (key, "hot"))
    ((key, weight),) = ranking(client, "by-net-bytes").items()
    assert key == b"hot"
    assert 0.95 * 5000 * 28 < weight <= 5000 * 28
    assert client.info("memory")["used_memory"] - before < 2_000_000


@pytest.mark.venn_only
def test_a_pipelined_run_s_time_is_not_laid_on_its_last_key(client):
    client(*START)
    for _ in range(200):
        client.pipeline([*[("SADD", "many", 1)] * 31, ("SADD", "last", 1)])
    times = ranking(client, "by-cpu-time-us")
    assert times[b"many"] > times[b"last"]


@pytest.mark.venn_only
def test_transactions_and_a_primary_s_writes_count(servers, server, client):
    replica = servers.replica_of(server).client()
    for each in (client, replica):
        each(*START)
    client.pipeline([("MULTI",), ("SADD", "s", 1), ("SADD", "t", 1), ("EXEC",), ("WAIT", 1, 0)])
    assert ranking(client, "by-net-bytes") == {b"s": 32, b"t": 32}
    assert ranking(replica, "by-net-bytes") == {b"s": 28, b"t": 28}


def test_sampling_and_duration(client):
    client(*START, "SAMPLE", 4)
    client.pipeline([("SCARD", "hot")] * 4000)
    assert ranking(client, "by-net-bytes")[b"hot"] == pytest.approx(1000 * 28, rel=0.2)
    client.pipeline([("HOTKEYS", "STOP"), (*START, "DURATION", 1)])
    until(lambda: client.info()["hotkeys-tracking-active"] == 0, "the tracking to end")
    client("SCARD", "late")
    assert ranking(client, "by-net-bytes") == {}
    assert report(client)["collection-duration-ms"] >= 1000
