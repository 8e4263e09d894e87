"""The SQUERY commands against a plain model, with seeded random expressions."""

import random
from collections import Counter

import pytest

from harness.data import YEAR_2100_MS, assert_replicated, contents, has_caught_up
from harness.poll import until
from harness.process import frozen
from harness.query_model import ROUNDS, Sets
from harness.workload import SEED

pytestmark = pytest.mark.venn_only


def test_answers_follow_the_model(servers):
    client = servers.start(slice_microseconds=50).client()
    sets = Sets(client, random.Random(SEED))
    for _ in range(ROUNDS):
        for command, expected in sets.questions():
            assert client(*command) == expected, command


def test_replicas_transactions_and_scripts_answer_the_same(servers, server, client):
    sets = Sets(client, random.Random(SEED + 1))
    replica = servers.replica_of(server).client()
    for _ in range(4):
        commands, expected = map(list, zip(*sets.questions(), strict=True))
        assert replica.pipeline(commands) == expected
        assert client.pipeline([["MULTI"], *commands, ["EXEC"]])[-1] == expected
        script = ["EVAL_RO", "return redis.call(unpack(ARGV))", 0]
        assert client.pipeline([*script, *command] for command in commands) == expected


def test_stored_results_reach_redis_and_the_log(servers):
    server = servers.start(appendonly="yes")
    client = server.client()
    sets = Sets(client, random.Random(SEED + 2))
    replica = servers.replica_of(server, kind="redis")
    for number in range(20):
        text, result = sets.expression()
        key = f"out:{number % 15}"
        assert client("SQUERYSTORE", key, text, *sets.counted_keys, "EX", 9999) == len(result)
        assert set(client("SMEMBERS", key)) == result, text
    assert client("SQUERYSTORE", sets.keys[0], "exactly(1, k1..k11)", *sets.counted_keys) > 1024
    assert_replicated(server, replica)
    expected = contents(server)
    server.kill()
    server.start()
    assert contents(server) == expected


def test_expired_members_are_in_no_answer(servers, server, client):
    sets = Sets(client, random.Random(SEED + 3))
    replica = servers.replica_of(server)
    follower = replica.client()
    expiries = []
    for key, members in zip(sets.keys, sets.sets, strict=True):
        if members:
            brief, lasting = sorted(members)[::3], sorted(members)[1::3]
            client("SPEXPIREAT", key, YEAR_2100_MS, "MEMBERS", len(lasting), *lasting)
            expiries.append(("SPEXPIRE", key, 500, "MEMBERS", len(brief), *brief))
            members.difference_update(brief)
    client.pipeline(expiries)
    goal = client.info("replication")
    until(lambda: has_caught_up(follower, goal), "the replica to catch up")

    def check(reader):
        for _ in range(6):
            for command, expected in sets.questions():
                assert reader(*command) == expected, command

    # With its primary stopped, a replica still holds the members, and must leave them out.
    with frozen(server):
        last = expiries[-1]
        until(lambda: not follower("SISMEMBER", last[1], last[-1]), "the last deadline")
        check(follower)
    check(client)
    counts = Counter(member for each in sets.sets for member in each)
    for least in (1, 2):
        key, members = f"out:{least}", [member for member in counts if counts[member] >= least]
        query = [f"atleast({least}, k1..k11)", *sets.counted_keys]
        assert client("SQUERYSTORE", key, *query) == len(members)
        assert set(client("STTL", key, "MEMBERS", len(members), *members)) == {-1}
    assert_replicated(server, replica)


def test_an_unseeded_draw_is_distinct_and_uniform(client):
    client.pipeline([("SADD", "a", 1, 2, 3, "x", "y", "out"), ("SADD", "b", "out")])
    draws = client.pipeline([("SQUERYDRAW", "k1 - k2", 2, "a", "b", "COUNT", 2)] * 2000)
    outcomes = Counter(map(tuple, draws))
    assert all(first != second and b"out" not in (first, second) for first, second in outcomes)
    assert len(outcomes) == 20
    # Chi-squared with 19 degrees of freedom passes 85 less than once in a billion runs.
    assert sum((seen - 100) ** 2 / 100 for seen in outcomes.values()) < 85
    assert len(set(client("SQUERYDRAW", "k1", 1, "a", "COUNT", 2**63 - 1))) == 6


def test_an_expression_may_name_a_million_keys(client):
    keys = [f"set:{n}" for n in range(4000)]
    client.pipeline([("SADD", "set:0", 1, 2), ("SADD", "set:3999", 2, "x")])
    ranges = ",".join(["k1..k4000"] * 250)
    assert client("SQUERY", f"exactly(500,{ranges})", len(keys), *keys) == [b"2"]
    assert client.error("SQUERYCARD", f"any({ranges})-k1", len(keys), *keys) == (
        "ERR the expression is over a limit: keys are named more than 1000000 times"
    )
    client("CONFIG", "SET", "maxmemory", "20mb")
    assert client.error("SQUERYCARD", f"any({ranges})", len(keys), *keys).startswith("OOM")


def test_suggestions_for_one_who_follows_20000(client):
    keys = [f"follows:{n}" for n in range(20_001)]
    client.pipeline(("SADD", key, n % 7, 100 + n) for n, key in enumerate(keys))
    query = ["any(k2..k20001) - k1", len(keys), *keys, "BY", "k2..k20001"]
    assert client("SQUERYTOP", *query, "LIMIT", 2) == [b"1", 2858, b"2", 2857]


def test_command_docs_give_the_options(client):
    def tokens(name):
        def fields(flat):
            return dict(zip(flat[::2], flat[1::2], strict=True))

        arguments = map(fields, fields(client("COMMAND", "DOCS", name)[1])[b"arguments"])
        found = [(each[b"token"], b"flags" in each) for each in arguments if b"token" in each]
        assert found[0] == (b"REQUIRE", True)
        return found[1:]

    assert tokens("squerytop") == [(b"BY", False), (b"LIMIT", False), (b"JACCARD", True)]
    assert tokens("squerystats") == [(b"OF", False), (b"BY", True)]
    assert (b"AFTER", True) in tokens("squery")
    assert tokens("squerydraw") == [(b"COUNT", False), (b"SEED", True)]
