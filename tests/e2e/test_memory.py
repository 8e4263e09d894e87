"""Memory that comes back by itself: eviction, background expiry and freed pages."""

import pytest

from harness.data import names
from harness.poll import until
from harness.resp import Error

VALUE = b"x" * 20_000
ROOM = 200  # Values that fit under the limit.
OOM = "OOM command not allowed when used memory > 'maxmemory'."


def limit_memory(client, policy):
    limit = client.info("memory")["used_memory"] + ROOM * len(VALUE)
    client("CONFIG", "SET", "maxmemory", limit, "maxmemory-policy", policy)
    return limit


def write_until_refused(client):
    replies = (client.ask("SET", key, VALUE) for key in names(10 * ROOM, "filler"))
    return next((reply for reply in replies if isinstance(reply, Error)), None)


def test_noeviction_refuses_writes_but_not_reads_or_deletes(client):
    client("SADD", "s", "a", "b")
    limit = limit_memory(client, "noeviction")
    assert write_until_refused(client) == OOM
    client("CONFIG", "SET", "maxmemory", limit - 10 * len(VALUE))  # Well past it, not at its edge.
    assert client.error("SADD", "s", "c") == OOM
    assert client("SREM", "s", "a") == 1
    assert client("SMEMBERS", "s") == [b"b"]
    assert client("DEL", *names(50, "filler")) == 50
    assert client("SADD", "s", "c") == 1


def test_allkeys_lru_keeps_what_is_used(client):
    client("SADD", "hot", "a")
    limit = limit_memory(client, "allkeys-lru")
    client.pipeline(("SET", key, VALUE) for key in names(ROOM // 2, "old"))
    # The clock that ages keys may tick only once a second.
    client("SET", "timer", "", "PX", 2100)
    until(lambda: not client("EXISTS", "timer"), "the keys to age")
    for key in names(ROOM * 3 // 5, "new"):
        client.pipeline([("SISMEMBER", "hot", "a"), ("SET", key, VALUE)])
    info = client.info()
    assert info["evicted_keys"] > 0
    assert info["used_memory"] < limit * 1.1
    assert client("EXISTS", "hot") == 1
    evicted_old = ROOM // 2 - client("EXISTS", *names(ROOM // 2, "old"))
    assert evicted_old > info["evicted_keys"] / 2


@pytest.mark.parametrize("policy", ["volatile-lru", "volatile-ttl"])
def test_volatile_policies_evict_only_keys_with_a_ttl(client, policy):
    client("SADD", "lasting", "a")
    limit_memory(client, policy)
    for key in names(2 * ROOM):
        client("SET", key, VALUE, "EX", 10_000)
    assert write_until_refused(client) == OOM
    assert client("EXISTS", *names(2 * ROOM)) < ROOM / 2  # Sampling may miss the last few.
    assert client("EXISTS", "lasting") == 1


def test_volatile_ttl_evicts_the_nearest_deadlines_first(client):
    limit_memory(client, "volatile-ttl")
    soon, late = names(ROOM * 2 // 3, "soon"), names(ROOM * 2 // 3, "late")
    for soon_key, late_key in zip(soon, late, strict=True):
        client("SET", soon_key, VALUE, "EX", 10_000)
        client("SET", late_key, VALUE, "EX", 20_000)
    assert client("EXISTS", *soon) < client("EXISTS", *late) * 0.8


def test_a_million_keys_expire_untouched(client):
    batches, size = 100, 10_000
    template = b"".join(b"SET BATCH:%d v PX 1500\r\n" % n for n in range(size))
    client("SET", "lasting", "v")
    for batch in range(batches):
        client.write(template.replace(b"BATCH", b"%d" % batch))
        assert client.stream.read(5 * size) == b"+OK\r\n" * size
    until(lambda: client("DBSIZE") == 1, "the keys to expire")
    assert client.info("stats")["expired_keys"] == batches * size


@pytest.mark.venn_only
def test_the_pages_of_a_huge_value_go_back_after_its_deletion_and_not_during_it(client):
    if client.info("memory")["mem_allocator"] != "jemalloc":
        pytest.skip("only jemalloc returns pages on another thread")
    size = 64 << 20
    halfway = client.info("memory")["used_memory_rss"] + size // 2

    def is_resident():
        return client.info("memory")["used_memory_rss"] > halfway

    def outlasts_its_deletion():
        client("SETRANGE", "huge", size, "x")
        assert is_resident()
        client("DEL", "huge")
        outlasted = is_resident()
        until(lambda: not is_resident(), "the pages to go back")
        return outlasted

    # The other thread may now and then get there before INFO does.
    assert any(outlasts_its_deletion() for _ in range(10))


@pytest.mark.parametrize("policy", ["allkeys-lfu", "volatile-lfu"])
def test_lfu_keeps_keys_that_were_used_often_but_not_lately(client, policy):
    limit = client.info("memory")["used_memory"] + (4 << 20)
    client("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", limit, "lfu-decay-time", 0)
    popular = [f"popular:{n}" for n in range(20)]
    client.pipeline(("SET", key, "x" * 10_000, "EX", 1000) for key in popular)
    client.pipeline(("STRLEN", key) for key in popular * 30)
    for n in range(1000):
        client("SET", n, "x" * 10_000, "EX", 1000)
    assert client.info("stats")["evicted_keys"] > 400
    assert client("EXISTS", *popular) == 20
