"""Expressions on sorted sets, hashes and bitmaps, against a plain model."""

import math
import random

import pytest

from harness.data import assert_replicated, has_caught_up
from harness.poll import until
from harness.process import frozen
from harness.query_model import ROUNDS, ScoredSets
from harness.workload import SEED

pytestmark = pytest.mark.venn_only


def comparable(reply):
    if isinstance(reply, list):
        return list(map(comparable, reply))
    return "nan" if isinstance(reply, float) and math.isnan(reply) else reply


def in_resp3(server):
    client = server.client()
    client("HELLO", 3)
    return client


def test_answers_follow_the_model(servers):
    server = servers.start(slice_microseconds=50)
    client, typed = server.client(), in_resp3(server)
    sets = ScoredSets(client, random.Random(SEED))
    for number in range(ROUNDS):
        for command, expected in sets.questions() if number % 3 == 0 else []:
            assert client(*command) == expected, command
        for command, expected in sets.scored_questions():
            assert comparable(typed(*command)) == expected, command


def test_replicas_transactions_and_scripts_answer_the_same(servers, server):
    client = in_resp3(server)
    sets = ScoredSets(client, random.Random(SEED + 1))
    replica = in_resp3(servers.replica_of(server))
    plain = server.client()
    script = ["EVAL_RO", "return redis.call(unpack(ARGV))", 0]
    for _ in range(4):
        commands, expected = map(list, zip(*sets.scored_questions(), strict=True))
        assert comparable(replica.pipeline(commands)) == expected
        assert comparable(client.pipeline([["MULTI"], *commands, ["EXEC"]])[-1]) == expected
        assert plain.pipeline([*script, *each] for each in commands) == plain.pipeline(commands)


def test_stored_results_reach_replicas_and_the_log(servers):
    server = servers.start(appendonly="yes")
    client = server.client()
    sets = ScoredSets(client, random.Random(SEED + 2))
    replicas = [servers.replica_of(server, kind=kind) for kind in ("venn", "redis")]
    stored = {}
    for number in range(20):
        query, stored[f"out:{number}"] = sets.query()
        assert client("SQUERYSTORE", f"out:{number}", *query) == len(stored[f"out:{number}"])

    def check(reader):
        assert {key: set(reader("SMEMBERS", key)) for key in stored} == stored

    for replica in replicas:
        assert_replicated(server, replica)
        check(replica.client())
    server.kill()
    server.start()
    check(server.client())


@pytest.mark.parametrize("size", [5, 1000])
def test_expired_fields_are_in_no_answer(servers, server, client, size):
    follower = servers.replica_of(server).client()
    client("HSET", "hash", *(word for field in range(size) for word in (field, "value")))
    client("HEXPIRE", "hash", 9999, "FIELDS", 1, 1)
    client("HPEXPIRE", "hash", 500, "FIELDS", 2, 0, 2)
    goal = client.info("replication")
    until(lambda: has_caught_up(follower, goal), "the replica to catch up")
    page = ["SQUERY", "k1", 1, "hash", "ASC", "LIMIT", 2]
    with frozen(server):
        until(lambda: not follower("HEXISTS", "hash", 0), "the deadline")
        assert follower(*page) == [b"1", b"3"]
    assert client("SQUERYSTORE", "out", "k1", 1, "hash") == size - 2
    assert client("STTL", "out", "MEMBERS", 1, 1) == [-1]


def test_a_result_is_exported_as_if_it_were_stored(client):
    client("ZADD", "spent", *(word for n in range(9000) for word in (n % 100, n * 7)))
    client("SADD", "words", "x")
    for text in ("k1 > 72.49", "k1", "k1 < 0"):
        client("SQUERYSTORE", "out", text, 1, "spent")
        for width in ("ROARING32", "ROARING64"):
            client("SIMPORT", "copy", width, client("SQUERYEXPORT", text, 1, "spent", width))
            assert client("SMEMBERS", "copy") == client("SMEMBERS", "out")
    query = ["SQUERYEXPORT", "k1 | k2", 2, "spent", "words"]
    assert "not a 64-bit integer" in client.error(*query, "ROARING64")
    assert "ROARING32 or ROARING64" in client.error(*query, "ROARING")
