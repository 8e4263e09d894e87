"""Each string of the large sets is kept once, exactly, and only for as long as some set has it."""

import random
import uuid

import pytest

from harness.data import assert_replicated
from harness.poll import until

pytestmark = pytest.mark.venn_only

MB = 1 << 20


def uuids(count, seed=1):
    source = random.Random(seed)
    return [str(uuid.UUID(int=source.getrandbits(128))).encode() for _ in range(count)]


def await_strings(client, count):
    until(lambda: client.info("sets")["dictionary_strings"] == count, f"{count} strings")


def used(client, field="used_memory"):
    return client.info("memory")[field]


def test_a_string_goes_with_the_last_set_that_has_it(client):
    members = uuids(30_000)
    before = used(client)
    client("SADD", "a", *members[:20_000])
    client("SADD", "b", *members[10_000:])
    client("SINTERSTORE", "both", "a", "b")
    client("COPY", "both", "copy", "DB", 1)
    await_strings(client, 30_000)
    assert 16 * 30_000 < used(client, "used_memory_dictionary") < 30 * 30_000
    client("DEL", "a", "b", "both")
    await_strings(client, 10_000)
    client("SADD", "new", *uuids(20_000, seed=2))
    client("SELECT", 1)
    assert set(client("SMEMBERS", "copy")) == set(members[10_000:20_000])
    client("SREM", "copy", members[10_000])
    await_strings(client, 29_999)
    client("FLUSHALL")
    await_strings(client, 0)
    until(lambda: used(client, "used_memory_dictionary") == 0, "its tables to go")
    until(lambda: used(client) < before + MB // 4, "the memory to come back")


def test_spellings_stay_apart_on_a_replica_and_through_a_restart(servers):
    primary = servers.start(appendonly="yes")
    client = primary.client()
    canonical = uuids(500)
    members = {
        spell(member)
        for member in canonical
        for spell in (bytes, bytes.upper, bytes.title, lambda text: text.replace(b"-", b"\0"))
    }
    client("SADD", "s", *canonical)
    client("SADD", "s", *members)
    client("SADD", "gone", *uuids(500, seed=2))
    # The replica has strings of its own, under the same numbers, when the snapshot arrives.
    replica = servers.start()
    replica.client()("SADD", "own", *uuids(700, seed=3), *canonical[:9])
    replica.client()("REPLICAOF", "127.0.0.1", primary.port)
    client("DEL", "gone")
    assert_replicated(primary, replica)
    await_strings(replica.client(), len(members))
    primary.restart()
    assert set(primary.client()("SMEMBERS", "s")) == members


def test_order_and_seeded_draws_do_not_depend_on_numbers(servers):
    members = uuids(2000)
    answers = []
    for order in (members, members[::-1]):
        client = servers.start().client()
        client("SADD", "a", *order)
        client("SADD", "b", *order)
        answers.append(
            [
                client("SQUERY", "k1 & k2", 2, "a", "b", "ASC", "LIMIT", 50),
                client("SQUERYDRAW", "k1", 1, "a", "COUNT", 5, "SEED", "seed"),
                client("SQUERYTOP", "k1", 2, "a", "b", "BY", "k1..k2", "LIMIT", 5),
            ]
        )
    assert answers[0] == answers[1]
    assert answers[0][0] == sorted(members)[:50]


def test_a_script_that_churns_reuses_what_it_drops(client):
    churn = """
    for n = 1, 100000 do
      redis.call('SADD', KEYS[1], 'visitor:' .. n)
      redis.call('SREM', KEYS[1], 'visitor:' .. n - 1000)
    end
    return redis.call('INFO', 'sets'):match('dictionary_strings:(%d+)')"""
    assert 1000 <= int(client("EVAL", churn, 1, "window")) < 10_000


@pytest.mark.parametrize("members_in_a_turn", [2000, 4])
def test_eviction_stops_when_it_has_freed_enough(server, client, members_in_a_turn):
    members = uuids(200_000)
    before = used(client)
    client.pipeline(
        ("SADD", f"set:{turn % 100}", *members[at : at + members_in_a_turn])
        for turn, at in enumerate(range(0, len(members), members_in_a_turn))
    )
    watcher = server.client()  # Only an idle client gives its buffers back.
    until(lambda: used(watcher, "mem_clients_normal") < MB // 8, "the buffers to be given back")
    limit = before + (used(client) - before) * 3 // 4
    client("CONFIG", "SET", "maxmemory", limit, "maxmemory-policy", "allkeys-random")
    until(lambda: used(client) <= limit + MB // 8, "eviction")
    assert 60 <= client("DBSIZE") < 80


def test_memory_usage_is_a_fair_share(client):
    common = uuids(20_000)
    for day in range(10):
        client("SADD", f"day:{day}", *common)
    client("SADD", "own", *uuids(20_000, seed=2))
    usage = {key: client("MEMORY", "USAGE", key) for key in client("KEYS", "*")}
    assert usage[b"own"] > 8 * usage[b"day:0"]
    assert sum(usage.values()) == pytest.approx(used(client, "used_memory_dictionary"), rel=0.15)
