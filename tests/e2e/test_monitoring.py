"""What a server tells of itself: latency, INFO's figures, and the exporter's metrics."""

import fnmatch
import random

import pytest

from harness.exporter import scrape
from harness.poll import until
from harness.resp import encode
from harness.rows import fields
from harness.servers import await_info

# What the exporter reads from Redis and not from Venn.
WITHOUT_MEANING = {
    "Venn does not defragment": "active_defrag_running defrag_*",
    "it has no I/O threads": "config_io_threads io_thread*",
    "it has no modules": "module_fork_*",
    "it has no cluster bus": "cluster_connections",
    "MIGRATE keeps no sockets": "migrate_cached_sockets_total",
    "no write to the log ever waits for a sync": "aof_delayed_fsync",
}
# Spins for at least that many microseconds.
SPIN = """
local function now() local time = redis.call('TIME') return time[1] * 1e6 + time[2] end
local start = now()
while now() - start < tonumber(ARGV[1]) do end"""


def pairs(reply):
    return dict(zip(reply[::2], reply[1::2], strict=True))


def histograms(client, *commands):
    found = pairs(client("LATENCY", "HISTOGRAM", *commands))
    return {name.decode(): pairs(each) for name, each in found.items()}


def percentiles(client, command):
    line = client.info("latencystats")[f"latency_percentiles_usec_{command}"]
    return {name: float(value) for name, value in (part.split("=") for part in line.split(","))}


def test_histogram_counts_every_call_of_a_pipeline(server, protocol):
    client = server.client(protocol)
    client.pipeline([*(("SADD", "s", n) for n in range(1000)), ("CONFIG", "GET", "port")])
    found = histograms(client, "SADD", "config", "scard", "nonsense")
    assert found.keys() == {"sadd", "config|get"}
    steps = pairs(found["sadd"][b"histogram_usec"])
    assert steps.keys() <= {(1032 << power) // 1000 for power in range(27)}
    assert list(steps.values()) == sorted(set(steps.values()))
    assert found["sadd"][b"calls"] == max(steps.values()) == 1000
    client("CONFIG", "RESETSTAT")
    assert histograms(client).keys() == {"config|resetstat"}


def test_percentiles_agree_with_the_slow_log(client):
    settings = ["latency-tracking-info-percentiles", "0 50.0 100", "slowlog-log-slower-than", 0]
    client("CONFIG", "SET", *settings, "slowlog-max-len", 1_000_000)
    for microseconds in (300, 30_000, 3000):
        client("EVAL", SPIN, 0, microseconds)
    times = sorted(entry[2] for entry in client("SLOWLOG", "GET", -1) if entry[3][0] == b"EVAL")
    expected = dict(zip(["p0", "p50", "p100"], times, strict=True))
    assert percentiles(client, "eval") == pytest.approx(expected, rel=0.04, abs=1)
    steps = pairs(histograms(client, "eval")["eval"][b"histogram_usec"])
    assert times[-1] <= max(steps) < 2.02 * times[-1]


def test_tracking_can_be_turned_off(client):
    client("CONFIG", "SET", "latency-tracking", "no")
    client.pipeline([("SCARD", "s")] * 50)
    assert client.info("latencystats") == {}
    client("CONFIG", "SET", "latency-tracking", "yes")
    client("SCARD", "s")
    assert histograms(client, "scard")["scard"][b"calls"] == 1


def test_spikes_over_the_threshold(client):
    client("EVAL", SPIN, 0, 12_000)
    assert client("LATENCY", "LATEST") == []
    client("CONFIG", "SET", "latency-monitor-threshold", 10)
    client("EVAL", SPIN, 0, 12_000)
    client("CONFIG", "SET", "latency-monitor-threshold", 0)
    when, latest, longest = {row[0]: row[1:] for row in client("LATENCY", "LATEST")}[b"command"]
    assert longest >= 11
    assert client("LATENCY", "HISTORY", "command")[-1] == [when, latest]
    assert client("LATENCY", "RESET", "COMMAND", "nonsense") == 1
    assert client("LATENCY", "HISTORY", "command") == []


def test_the_exporter_lacks_only_what_has_no_meaning(servers):
    def metrics(kind):
        primary = servers.start(kind=kind, appendonly="yes", latency_monitor_threshold=1)
        replica = servers.replica_of(primary, kind=kind)
        client = primary.client()
        client.pipeline([("SADD", "s", "a"), ("EVAL", SPIN, 0, 3000), ("WAIT", 1, 0)])
        scrapes = (scrape(servers, node, "-include-system-metrics") for node in (primary, replica))
        names = {sample.partition("{")[0] for samples in scrapes for sample in samples}
        return {name.removeprefix("redis_") for name in names}, client.info()

    (ours, info), (theirs, _) = metrics("venn"), metrics("redis")
    excused = " ".join(WITHOUT_MEANING.values()).split()
    if info["mem_allocator"] == "libc":
        excused.append("allocator_*")
    assert theirs - ours == {name for glob in excused for name in fnmatch.filter(theirs, glob)}
    assert ours - theirs == set()


@pytest.mark.venn_only
def test_figures_follow_what_happens(servers, server, client):
    before = client.info()
    client("SET", "big", "x" * 2_000_000)
    client("RESTORE", "copy", 0, client("DUMP", "big"))
    client("BGSAVE")
    await_info(client, rdb_saves=1, rdb_current_bgsave_time_sec="-1", total_forks=1)
    readers = [server.client(3) for _ in range(2)]
    for reader in readers:
        reader.pipeline([("CLIENT", "TRACKING", "ON"), ("SCARD", "a"), ("SCARD", "b")])
    client("SADD", "a", 1)
    server.client().write(encode("WAIT", 1, 3_600_000))
    server.client().write(encode("WAIT", 1, 0))
    await_info(client, blocked_clients=2, clients_in_timeout_table=1, tracking_total_items=2)
    server.client().write(encode("GET", "big") * 20)
    until(lambda: client.info()["client_recent_max_output_buffer"] > 2_000_000, "unread replies")

    after = client.info()
    assert after["dump_payload_sanitizations"] == 1
    assert after["used_memory_dataset"] - before["used_memory_dataset"] > 3_000_000
    assert after["used_memory_dataset"] + after["used_memory_overhead"] == after["used_memory"]
    for field in (
        "latest_fork_usec",
        "rdb_last_cow_size",
        "total_reads_processed",
        "total_writes_processed",
    ):
        assert after[field] > before[field], field

    replica = servers.replica_of(server, replica_read_only="no").client()
    replica("SET", "local", 1, "EX", 1000)
    assert replica.info()["slave_expires_tracked_keys"] == 1
    assert replica.info()["total_net_repl_input_bytes"] > 0
    assert client.info()["total_net_repl_output_bytes"] > 0


def test_keysizes_follow_every_kind_of_change_as_redis_s_do(servers):
    clients = [servers.start(kind=kind).client() for kind in ("venn", "redis")]
    chance = random.Random(1)
    for _ in range(600):
        key, other = chance.sample("abcdef", 2)
        size = chance.choice([0, 1, 2, 3, 40, 600, 1100])
        request = chance.choice(
            [
                *[(verb, key, *range(size + 1)) for verb in ("SADD", "SADD", "SREM")],
                *[(verb, key, "x" * size) for verb in ("SET", "APPEND", "SADD")],
                *[(verb, key, other) for verb in ("RENAME", "COPY", "SUNIONSTORE")],
                *[(verb, key, size % 2) for verb in ("MOVE", "PEXPIREAT", "INCRBY")],
                ("SMOVE", key, other, 0),
                ("SETBIT", key, size, 1),
                ("DEL", key),
                chance.choice([("SWAPDB", 0, 1), ("FLUSHDB",)]),
            ]
        )
        for client in clients:
            client.ask(*request)
        ours, theirs = (client.info("keysizes") for client in clients)
        assert ours == theirs, request[:3]


@pytest.mark.venn_only
def test_keysizes_follow_members_that_expire(client):
    client("SADD", "s", *range(5))
    client("SPEXPIRE", "s", 1, "MEMBERS", 4, *range(4))
    await_info(client, db0_distrib_sets_items="1=1")


def test_rates_of_traffic_rise_and_fall(servers, server, client):
    replica = servers.replica_of(server).client()
    for node, field in [
        (client, "input"),
        (client, "output"),
        (client, "output_repl"),
        (replica, "input_repl"),
    ]:

        def is_high(node=node, field=field):
            client("SET", "k", "x" * 100_000, "GET")
            return float(node.info("stats")[f"instantaneous_{field}_kbps"]) > 90

        until(is_high, f"a high {field} rate")
    until(lambda: float(client.info()["instantaneous_output_repl_kbps"]) < 1, "the rate to fall")


def test_memory_stats_has_redis_s_names_and_types(servers, protocol):
    clients = [servers.start(kind=kind).client(protocol) for kind in ("venn", "redis")]
    clients[0].pipeline([("SET", "big", "x" * 2_000_000), ("SELECT", 1), ("SADD", "s", 1)])
    ours, theirs = (fields(client("MEMORY", "STATS")) for client in clients)
    assert (ours.pop("dictionary.strings"), ours.pop("dictionary.bytes")) == (0, 0)
    assert [(name, type(value)) for name, value in ours.items()] == [
        (name, type(value)) for name, value in theirs.items() if name in ours
    ]
    assert ours["keys.count"] == 2
    assert 2_000_000 < ours["dataset.bytes"] == ours["total.allocated"] - ours["overhead.total"]
    assert clients[0]("PING") == "PONG"


@pytest.mark.venn_only
def test_memory_doctor_names_what_is_wrong(server, client):
    assert client("MEMORY", "DOCTOR").startswith(b"No problem")
    client("SETRANGE", "big", 30_000_000, "x")
    reader = server.client()
    reader.write(encode("GET", "big") * 2)
    until(lambda: b"clients' buffers" in client("MEMORY", "DOCTOR"), "unread replies to show")
    reader.close()
    client("CONFIG", "SET", "maxmemory", "20mb")
    until(lambda: b"at the peak" in client("MEMORY", "DOCTOR"), "the peak to show")
    assert b"noeviction" in client("MEMORY", "DOCTOR")


@pytest.mark.venn_only
def test_there_are_no_modules(client):
    assert client("MODULE", "LIST") == []
    assert client("INFO", "modules") == b"# Modules\r\n"
