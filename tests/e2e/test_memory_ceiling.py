"""At default settings, nothing that clients ask ends a server whose address space is limited."""

import itertools

import pytest

from harness.data import assert_replicated, names
from harness.memory import CEILING, MB, full_runs, peak_resident
from harness.poll import until
from harness.resp import Error, encode

SIZE = 100_000

pytestmark = pytest.mark.venn_only
READS = [
    ("SORT", "a", "ALPHA", "LIMIT", SIZE - 1, 1),
    ("SQUERYTOP", "k1|k2", 2, "a", "b", "BY", "k1..k2", "LIMIT", 1),
    ("SQUERYFACETS", "k1|k2", 2, "a", "b", "BY", "k1..k2"),
    ("SQUERYDRAW", "k1|k2", 2, "a", "b", "COUNT", 1),
]


def fill_two_sets(client):
    members = names(SIZE * 3 // 2)
    client.pipeline([("SADD", "a", *members[:SIZE]), ("SADD", "b", *members[SIZE // 2 :])])


def ask_as_a_crowd(server, requests, count):
    crowd = [server.client() for _ in range(count)]
    for client, request in zip(crowd, itertools.cycle(requests)):
        client.write(encode(*request))
    return crowd


def errors_of(crowd):
    return [reply for reply in (client.read() for client in crowd) if isinstance(reply, Error)]


def test_the_ceiling_is_shown(servers, limited):
    server = servers.start(under=limited, maxmemory="1gb")
    assert "The memory ceiling is 512 MiB (address-space), and data may take 384 MiB" in server.log
    state = server.client().info("memory")
    assert (state["memory_ceiling"], state["memory_data_limit"]) == (CEILING, 384 * MB)
    assert server.client()("CONFIG", "GET", "maxmemory")[1] == b"%d" % (1024 * MB)


def test_a_crowd_is_answered_on_a_primary_and_a_replica(servers, limited):
    primary = servers.start(under=limited)
    fill_two_sets(primary.client())
    replica = servers.replica_of(primary, under=limited, maxmemory="50mb")
    crowd = ask_as_a_crowd(primary, [("SUNIONSTORE", "d", "a", "b"), *READS], 80)
    assert errors_of([*crowd, *ask_as_a_crowd(replica, READS, 40)]) == []
    assert_replicated(primary, replica)


def test_what_jobs_note_of_a_writer_evicts_nothing(server, client):
    fill_two_sets(client)
    client("SUNIONSTORE", "d", "a", "b")
    client.pipeline(("SADD", n, "x") for n in range(10_000))
    limit = client.info("memory")["used_memory"] * 4 // 3 + 2 * MB
    client("CONFIG", "SET", "maxmemory", limit, "maxmemory-policy", "allkeys-lru")
    crowd = ask_as_a_crowd(server, [("SUNIONSTORE", "d", "a", "b")], 50)
    extra = names(20_000, "extra")
    client.pipeline([("SADD", "a", *extra), ("SREM", "a", *extra)] * 3)
    assert errors_of(crowd) == []
    assert (client("DBSIZE"), client.info("stats")["evicted_keys"]) == (10_003, 0)


@pytest.mark.parametrize("maxmemory", [0, "50mb"])
def test_a_command_that_cannot_fit_changes_nothing(servers, limited, maxmemory):
    client, target = (
        servers.start(under=limited, maxmemory=maxmemory).client(),
        servers.start(kind="redis"),
    )
    size = client("SIMPORT", "ids", "ROARING32", full_runs(6104))
    assert size > 400_000_000
    for request in [
        ("SPOP", "ids", size),
        ("SPOP", "ids", 16_000_000),
        ("ZUNIONSTORE", "scored", 1, "ids"),
        ("ZDIFF", 2, "ids", "absent"),
        ("SORT", "ids"),
        ("SORT", "ids", "LIMIT", 300_000_000, 1),
        ("SRANDMEMBER", "ids", 300_000_000),
        ("SQUERYTOP", "k1", 1, "ids", "BY", "k1..k1", "LIMIT", 0),
        ("EVAL", "return redis.call('SORT_RO', 'ids', 'LIMIT', 300000000, 1)", 0),
        ("MIGRATE", "127.0.0.1", target.port, "ids", 0, 1000),
        ("SETBIT", "bits", 2**32 - 1, 1),
        ("SETRANGE", "text", 530_000_000, "x"),
    ]:
        assert client.error(*request).startswith("OOM"), request
    client.pipeline([("MULTI",), ("SPOP", "ids", size)])
    assert client.ask("EXEC")[0].startswith("OOM")
    assert (client("DBSIZE"), client("SCARD", "ids")) == (1, size)
    client("DEL", "ids")


@pytest.mark.parametrize("writer", ["client", "script"])
def test_writes_are_refused_while_the_rest_still_works(servers, limited, writer):
    server = servers.start(under=limited, save="3600 1")
    client, value = server.client(), "x" * 50_000
    if writer == "script":
        refusal = client.error(
            "EVAL", "for n = 0, 1e9 do redis.call('SET', n, ARGV[1]) end", 0, value
        )
    else:
        refusal = next(r for r in (client.ask("SET", n, value) for n in range(10_000)) if r != "OK")
    assert refusal.startswith("OOM")
    assert client.info("memory")["used_memory"] >= CEILING * 3 // 4
    assert client("GET", 0) == value.encode()
    assert (client("DEL", 0), client("SAVE")) == (1, "OK")
    keys = client("DBSIZE")
    if writer == "client":
        server.restart()
        assert server.client()("DBSIZE") == keys


@pytest.mark.parametrize(
    ("start", "filling"),
    [(b"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$520000000\r\n", b"x"), (b"*100000000\r\n", b"$0\r\n\r\n")],
    ids=["long", "many"],
)
def test_a_request_that_cannot_fit_is_refused(servers, limited, start, filling):
    server = servers.start(under=limited)
    server.client().last_words(start + filling * (8 * MB))
    assert "over the memory ceiling" in server.log
    assert server.client()("PING") == "PONG"


@pytest.mark.parametrize("policy", ["noeviction", "allkeys-random"])
def test_gaps_in_the_heap_count(servers, limited, policy):
    client = servers.start(under=limited, maxmemory_policy=policy).client()

    def fill(size):
        for first in range(0, CEILING // size, 100):
            writes = (
                encode("SETRANGE", f"{size}:{n}", size, "x") for n in range(first, first + 100)
            )
            client.write(b"".join(writes))
            yield from (client.read() for _ in range(100))

    assert any(isinstance(reply, Error) for reply in [*fill(4000)]) == (policy == "noeviction")
    client("DEL", *(f"4000:{n}" for n in range(0, CEILING // 4000, 2)))
    assert any(isinstance(reply, Error) for reply in [*fill(30_000)]) == (policy == "noeviction")
    assert client.info("memory")["used_memory"] > CEILING // 8
    client("FLUSHALL")
    until(lambda: client.info("memory")["memory_data_limit"] == CEILING * 3 // 4, "the gaps to go")


@pytest.mark.parametrize("removal", ["command", "expiry"])
def test_removals_from_copies_stop_at_the_ceiling(servers, limited, removal):
    client = servers.start(under=limited, enable_test_clock="yes").client()
    client("HSET", 0, *(word for n in range(200_000) for word in (n, n)))
    spread = range(0, 200_000, 200)
    if removal == "expiry":
        client("HEXPIRE", 0, 1000, "FIELDS", len(spread), *spread)
    client.pipeline(("COPY", 0, n) for n in range(1, 400))
    client("CLOCK", "ADVANCE", 2_000_000)
    request = ("HDEL", *spread) if removal == "command" else ("HLEN",)
    replies = [client.ask(request[0], n, *request[1:]) for n in range(400)]
    assert any("Delete whole keys" in str(reply) for reply in replies)
    assert client("DEL", *range(399)) == 399
    until(lambda: isinstance(client.ask(request[0], 399, *request[1:]), int), "room to come back")
    assert client("HLEN", 399) == 199_000


def test_a_full_server_replays_a_log_that_began_with_a_long_write(servers, limited):
    server = servers.start(under=limited, appendonly="yes", auto_aof_rewrite_percentage=0)
    client = server.client()
    client.pipeline([("SET", "long", b"x" * (50 * MB)), ("DEL", "long")])
    while client.ask("SETRANGE", client("DBSIZE"), MB - 100, "x") == MB - 99:
        pass
    keys = client("DBSIZE")
    server.restart()
    assert server.client()("DBSIZE") == keys > 350


def test_a_request_with_no_gap_for_it_ends_only_its_client(servers, limited):
    server = servers.start(under=[limited[0], f"--as={256 * MB}"])
    server.client().last_words(b"*7000000\r\n" + b"$6\r\nmember\r\n" * 500_000)
    assert server.client()("PING") == "PONG"


def test_a_replica_that_is_too_small_halts_and_serves_on(servers, limited):
    primary = servers.start()
    replica = servers.replica_of(primary, under=limited)
    writer = primary.client()
    for n in range(520):
        writer("SETRANGE", n, MB - 100, "x")
    replica.await_log("does not fit under this server's memory ceiling")
    assert replica.client()("STRLEN", 0) == MB - 99


@pytest.mark.parametrize("through", ["log", "script"])
def test_garbage_does_not_pile_up(servers, limited, through):
    server = servers.start(under=limited, appendonly="yes")
    client = server.client()
    client.pipeline(
        [("SADD", "a", *range(0, 2**40, 2**26)), ("SADD", "b", *range(1, 2**40, 2**26))]
    )
    before = peak_resident(server)
    if through == "script":
        client("EVAL", "for n = 1, 300 do redis.call('SUNIONSTORE', 'd', 'a', 'b') end", 0)
    else:
        client.pipeline([("SUNIONSTORE", "d", "a", "b")] * 300)
        server.restart()
    assert peak_resident(server) < before + 16 * MB
