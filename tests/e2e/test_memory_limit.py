"""What passes through the server counts against its memory limit, and never costs a key."""

import contextlib
import functools
import resource
from pathlib import Path

import pytest

from harness.data import names
from harness.poll import until
from harness.process import free_port
from harness.resp import Error, encode
from harness.servers import await_info

MB = 1 << 20


def fill_tiny_sets(client, count):
    template = b"".join(b"SADD BATCH:%d a\r\n" % n for n in range(10_000))
    for batch in range(count // 10_000):
        client.write(template.replace(b"BATCH", b"%d" % batch))
        assert client.stream.read(40_000) == b":1\r\n" * 10_000


@functools.cache
def many_ids():
    header = b"*50002\r\n$4\r\nSADD\r\n$3\r\nids\r\n"
    template = header + b"".join(b"$8\r\n###%05d\r\n" % n for n in range(50_000))
    return b"".join(template.replace(b"###", b"%d" % n) for n in range(100, 160))


def used(client):
    return client.info("memory")["used_memory"]


def limit_memory(client, limit, policy="allkeys-lru"):
    client("CONFIG", "SET", "maxmemory", limit, "maxmemory-policy", policy)
    return limit


def peak(client):
    return client.info("memory")["used_memory_peak"]


@pytest.mark.parametrize("members", [2_500, 12_000])
def test_idle_connections_give_their_buffers_back(server, client, members):
    fill_tiny_sets(client, 20_000)
    before = used(client)
    limit_memory(client, before + 4 * MB)
    request = encode("SMISMEMBER", "0:0", *names(members, "member"))
    for _ in range(150):
        pooled = server.client()
        pooled.write(request)
        assert len(pooled.read()) == members
    client("SADD", "one more", "a")
    until(lambda: used(client) < before + 2 * MB, "the buffers to be given back")
    assert client("DBSIZE") == 20_001


@pytest.mark.parametrize(
    "setting", ["2mb", "20%", pytest.param(0, marks=pytest.mark.venn_only, id="unset")]
)
def test_client_that_never_reads_goes_before_any_key(server, client, setting):
    client("SET", "value", "x" * 100_000)
    fill_tiny_sets(client, 20_000)
    limit_memory(client, used(client) + 8 * MB)
    client("CONFIG", "SET", "maxmemory-clients", setting)
    deaf = server.client()
    with contextlib.suppress(ConnectionError):
        for n in range(500):
            deaf.write(encode("GET", "value"))
            client("SADD", "written", n)
    await_info(client, connected_clients=1, evicted_keys=0)
    assert (client.info()["evicted_clients"] == 1) == (setting != 0)


def test_eviction_keeps_pace_with_large_writes(server, client):
    fill_tiny_sets(client, 300_000)
    limit = limit_memory(client, used(client))
    template = encode("SADD", "new:#####", *(b"%0100d" % n for n in range(1000)))
    writers = [server.client() for _ in range(8)]
    for batch in range(8):
        for n, writer in enumerate(writers):
            keys = (b"%02d%d%02d" % (batch, n, each) for each in range(10))
            writer.write(b"".join(template.replace(b"#####", key) for key in keys))
        assert [writer.read() for writer in writers for _ in range(10)] == [1000] * 80
    assert peak(client) < 1.5 * limit


@pytest.mark.venn_only
@pytest.mark.parametrize(
    "command",
    [
        ("SRANDMEMBER", "ids", 3_000_000),
        ("SRANDMEMBER", "ids", -9_000_000),
        ("SPOP", "ids", 3_000_000),
        ("SMEMBERS", "ids"),
        ("SORT", "ids"),
        ("MGET", *["value"] * 1000),
    ],
    ids=lambda command: " ".join(map(str, command[:3])),
)
def test_a_command_that_needs_too_much_is_refused(server, client, command):
    client("SET", "value", "x" * 100_000)
    # Ids in runs take next to no memory, so the work dwarfs the data.
    client.write(many_ids())
    assert sum(client.read() for _ in range(60)) == 3_000_000
    size, limit = client("SCARD", "ids"), limit_memory(client, 20 * MB)
    assert client.error(*command).startswith("OOM")
    assert peak(client) < 2.5 * limit
    assert client.pipeline([("SCARD", "ids"), ("DBSIZE",)]) == [size, 2]


def test_a_transaction_that_drains_a_set_delivers_it(client):
    client.write(many_ids())
    assert sum(client.read() for _ in range(60)) == 3_000_000
    limit_memory(client, 20 * MB)
    client.pipeline([("MULTI",), ("SMEMBERS", "ids"), ("DEL", "ids")])
    client.write(encode("EXEC"))
    assert [client.stream.readline() for _ in range(2)] == [b"*2\r\n", b"*3000000\r\n"]
    assert client.stream.read(14 * 3_000_000 + 4).endswith(b"\r\n:1\r\n")


def test_a_script_that_deletes_what_it_returns_delivers_it(client):
    client("SADD", "drained", "a")
    limit_memory(client, 16 * MB)
    script = "redis.call('DEL', KEYS[1]) local part = ('x'):rep(1e7) return {part, part, part}"
    assert [len(part) for part in client("EVAL", script, 1, "drained")] == [10**7] * 3


@pytest.mark.venn_only
@pytest.mark.parametrize("policy", ["noeviction", "allkeys-lru"])
def test_what_a_read_has_pinned_costs_no_key_and_no_write(server, client, policy):
    client("SADD", "a", *names(400_000))
    watcher = server.client()  # Only an idle client gives its buffers back.
    until(lambda: watcher.info()["mem_clients_normal"] < MB, "the buffers to go")
    limit_memory(client, int(1.3 * used(client)), policy)
    reader = server.client()
    reader.write(encode("SORT", "a", "ALPHA", "LIMIT", 0, 1) * 5)
    for batch in range(5):
        assert client("SADD", "a", *names(1000, batch)) == 1000
    assert len([reader.read() for _ in range(5)]) == 5
    assert client("SCARD", "a") == 405_000


@pytest.mark.venn_only
@pytest.mark.parametrize("policy", ["noeviction", "allkeys-lru"])
@pytest.mark.parametrize("in_transaction", [False, True])
def test_unions_that_do_not_fit_together_run_in_turn(server, client, policy, in_transaction):
    client.pipeline([("SADD", "a", *names(150_000, "a")), ("SADD", "b", *names(150_000, "b"))])
    limit = limit_memory(client, int(2.5 * client.info()["used_memory"]), policy)
    workers = [server.client() for _ in range(30)]
    for worker in workers:
        if in_transaction:
            worker.pipeline([("MULTI",), ("SUNIONSTORE", "out", "a", "b")])
    for worker in workers:
        worker.write(b"EXEC\r\n" if in_transaction else b"SUNIONSTORE out a b\r\n")
    replies = [worker.read() for worker in workers]
    assert all("OOM" in reply for reply in replies if isinstance(reply, Error))
    assert ([300_000] if in_transaction else 300_000) in replies
    assert peak(client) < 2.5 * limit


@pytest.mark.venn_only
def test_each_union_reuses_the_pages_of_the_last(server, client):
    if client.info("memory")["mem_allocator"] != "jemalloc":
        pytest.skip("a sanitizer keeps freed memory aside")
    for key in "ab":
        members = names(400_000, key)
        client.pipeline(("SADD", key, *members[at : at + 1000]) for at in range(0, 400_000, 1000))
    limit = limit_memory(client, int(2.5 * used(client)))
    for _ in range(30):
        assert client("SUNIONSTORE", "out", "a", "b") == 800_000
    status = Path(f"/proc/{server.pid}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) * 1024 < 2.5 * limit


@pytest.mark.venn_only
def test_failed_attempts_to_reach_a_primary_leave_used_memory_alone(server, client):
    def fail(times):
        for _ in range(times):
            port = free_port()
            client("REPLICAOF", "localhost", port)
            server.await_log(f"port {port}, and will keep trying")
        client("REPLICAOF", "NO", "ONE")
        return used(client)

    used(client)  # A command's first call allocates its latency histogram.
    # A name is looked up on another thread, whose allocations must count too.
    assert abs(fail(5) - fail(60)) < 1024


@pytest.mark.venn_only
def test_a_failed_allocation_is_logged(server, client):
    if client.info("memory")["mem_allocator"] != "jemalloc":
        pytest.skip("a sanitizer needs its address space")
    pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[0])
    most = pages * resource.getpagesize() + 64 * MB
    resource.prlimit(server.pid, resource.RLIMIT_AS, (most, most))
    assert client.last_words(encode("SETRANGE", "k", 400 * MB, "x")) == b""
    assert server.wait() == 1
    assert "# Out of memory" in server.log
