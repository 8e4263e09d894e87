"""The SQUERY commands against a plain model, with seeded random expressions."""

import functools
import hmac
import operator
import os
import random
import re
from collections import Counter

import pytest

from harness.data import YEAR_2100_MS, assert_replicated, contents, has_caught_up, names
from harness.poll import until
from harness.process import frozen
from harness.resp import as_bytes
from harness.workload import SEED

pytestmark = pytest.mark.venn_only

ROUNDS = int(os.environ.get("VENN_QUERY_ROUNDS", "60"))
OPERATORS = {"&": operator.and_, "|": operator.or_, "-": operator.sub, "^": operator.xor}
ODD = [-(2**63), 2**63 - 1, 2**63, 0, "-0", "007", "+1", "", b"\xff\r\n", "long" * 100]


def order(member):
    is_integer = re.fullmatch(rb"0|-?[1-9][0-9]*", member) and -(2**63) <= int(member) < 2**63
    return (0, int(member)) if is_integer else (1, member)


class Sets:
    """Sets of every encoding and mix, and a missing one, on a server and in Python."""

    def __init__(self, client, rng):
        self.rng = rng
        dense = list(range(-500, 4500))
        scattered = [rng.getrandbits(64) - 2**63 for _ in range(1000)]
        mixed = [*dense[:400], *scattered[:200], *names(400), *ODD]
        draws = [(dense, 3500), (dense, 900), (dense[:600], 300), (scattered, 700), (ODD, 7)]
        draws += [(names(1500), 1200), (names(100), 60), (mixed, 800), (mixed, 500), (mixed, 100)]
        self.sets = [set(map(as_bytes, rng.sample(*draw))) for draw in [*draws, (ODD, 0)]]
        rng.shuffle(self.sets)
        self.keys = [f"set:{n}" for n in range(len(self.sets))]
        self.counted_keys = [len(self.keys), *self.keys]
        self.members = list(map(as_bytes, mixed))
        for key, members in zip(self.keys, self.sets, strict=True):
            if members:
                client("SADD", key, *sorted(members))

    def range(self):
        first, last = sorted(self.rng.choices(range(len(self.sets)), k=2))
        return f"k{first + 1}..k{last + 1}", self.sets[first : last + 1]

    def expression(self, depth=2):
        """Returns its text and its members."""
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            index = rng.randrange(len(self.sets))
            return f"k{index + 1}", self.sets[index]
        texts, sets = map(list, zip(*(self.expression(depth - 1) for _ in range(2)), strict=True))
        kind = rng.choice([*OPERATORS, "any", "all", "atleast", "atleast", "exactly", "exactly"])
        if kind in OPERATORS:
            return f"({kind.join(texts)})", functools.reduce(OPERATORS[kind], sets)
        if kind != "all":
            text, more = self.range()
            texts, sets = [*texts, text], sets + more
        least = {"any": 1, "all": len(sets)}.get(kind) or rng.randint(1, min(4, len(sets)))
        if kind in ("atleast", "exactly"):
            texts.insert(0, str(least))
        passes = operator.eq if kind == "exactly" else operator.ge
        counts = Counter(member for each in sets for member in each)
        return f"{kind}({', '.join(texts)})", {m for m in counts if passes(counts[m], least)}

    def questions(self):
        """Yields commands on one random expression, each with its reply in RESP2."""
        rng = self.rng
        text, result = self.expression()
        query = [text, *self.counted_keys]
        limit = rng.choice([0, 1, 7, 100, 1500])
        yield ["SQUERYCARD", *query], len(result)

        for direction, is_beyond in (("ASC", operator.gt), ("DESC", operator.lt)):
            page = sorted(result, key=order, reverse=direction == "DESC")
            yield ["SQUERY", *query, direction, "LIMIT", limit], page[: limit or None]
            after = rng.choice(rng.choice([self.members, self.members[-len(ODD) :]]))
            page = [member for member in page if is_beyond(order(member), order(after))]
            options = ["LIMIT", limit, direction, "AFTER", after]
            yield ["SQUERY", *query, *options], page[: limit or None]

        by, sets = self.range()
        yield ["SQUERYFACETS", *query, "BY", by], [len(result & each) for each in sets]
        counts = {member: sum(member in each for each in sets) for member in result}
        top = sorted(result, key=lambda member: (-counts[member], order(member)))[: limit or None]
        flat = [item for member in top for item in (member, counts[member])]
        yield ["SQUERYTOP", *query, "BY", by, "LIMIT", limit], flat

        seed = rng.randbytes(rng.choice([0, 8, 100]))
        winners = sorted(result, key=lambda member: hmac.digest(seed, member, "sha256"))
        yield ["SQUERYDRAW", *query, "COUNT", limit, "SEED", seed], winners[:limit]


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


def test_an_expression_may_name_16384_keys(client):
    keys = [f"set:{n}" for n in range(4096)]
    client.pipeline(("SADD", key, n, f"user:{n // 2}") for n, key in enumerate(keys))
    ranges = ",".join(["k1..k4096"] * 4)
    assert client("SQUERYCARD", f"exactly(8,{ranges})", len(keys), *keys) == 2048
    assert client.error("SQUERYCARD", f"any({ranges})-k1", len(keys), *keys).endswith(
        "position 46 of the expression: keys are named more than 16384 times"
    )


def test_command_docs_give_the_options(client):
    def tokens(name):
        def fields(flat):
            return dict(zip(flat[::2], flat[1::2], strict=True))

        arguments = map(fields, fields(client("COMMAND", "DOCS", name)[1])[b"arguments"])
        return [(each[b"token"], b"flags" in each) for each in arguments if b"token" in each]

    assert tokens("squerytop") == [(b"BY", False), (b"LIMIT", False)]
    assert tokens("squerydraw") == [(b"COUNT", False), (b"SEED", True)]
