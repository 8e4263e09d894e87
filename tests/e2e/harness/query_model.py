"""Seeded random expressions and questions on them, each with what a plain model answers."""

import functools
import hmac
import math
import operator
import os
import re
from collections import Counter

from .data import names
from .resp import Null, as_bytes

ROUNDS = int(os.environ.get("VENN_QUERY_ROUNDS", "60"))
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
ODD_SCORES = [math.inf, -math.inf, 0.0, -0.0, 5e-324, 1e300, -1e300, 2.0**53, 0.1, 72.49]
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

    def operand(self):
        index = self.rng.randrange(len(self.sets))
        return f"k{index + 1}", self.sets[index]

    def query(self):
        """Returns the words from a random expression to its last key, and its members."""
        text, result = self.expression()
        return [text, *self.counted_keys], result

    def expression(self, depth=2):
        """Returns its text and its members."""
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            return self.operand()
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
        query, result = self.query()
        limit = rng.choice([0, 1, 7, 100, 1500])
        yield ["SQUERYCARD", *query], len(result)

        for direction, is_beyond in (("ASC", operator.gt), ("DESC", operator.lt)):
            page = sorted(result, key=order, reverse=direction == "DESC")
            yield ["SQUERY", *query, direction, "LIMIT", limit], page[: limit or None]
            after = rng.choice(rng.choice([self.members, self.members[-len(ODD) :]]))
            page = [member for member in page if is_beyond(order(member), order(after))]
            options = ["LIMIT", limit, direction, "AFTER", after]
            yield ["SQUERY", *query, *options], page[: limit or None]
            offset = rng.choice([0, 1, 50, 700, 2**63 - 1])
            yield ["SQUERY", *query, *options, "OFFSET", offset], page[offset:][: limit or None]

        by, sets = self.range()
        yield ["SQUERYFACETS", *query, "BY", by], [len(result & each) for each in sets]
        counts = {member: sum(member in each for each in sets) for member in result}
        top = sorted(result, key=lambda member: (-counts[member], order(member)))[: limit or None]
        flat = [item for member in top for item in (member, counts[member])]
        yield ["SQUERYTOP", *query, "BY", by, "LIMIT", limit], flat

        seed = rng.randbytes(rng.choice([0, 8, 100]))
        winners = sorted(result, key=lambda member: hmac.digest(seed, member, "sha256"))
        yield ["SQUERYDRAW", *query, "COUNT", limit, "SEED", seed], winners[:limit]


class ScoredSets(Sets):
    """Sorted sets, hashes and bitmaps too. Its replies are in RESP3."""

    def __init__(self, client, rng):
        super().__init__(client, rng)
        spreads = [
            lambda: rng.choice(ODD_SCORES),
            lambda: float(rng.randrange(5)),
            lambda: rng.randrange(-2000, 10_000) / 100,
        ]
        plain = list(self.sets)
        self.scores = {}
        for members in [*plain, plain[0] | plain[1] | plain[2], set().union(*plain)]:
            spread = spreads[len(self.sets) % len(spreads)]
            scores = self.scores[len(self.sets)] = {member: spread() for member in sorted(members)}
            self._fill(
                client, "ZADD", [(score, member) for member, score in scores.items()], members
            )
        for members in rng.sample(plain, 4):
            self._fill(client, "HSET", [(member, "value") for member in sorted(members)], members)
        self.counted_keys = [len(self.keys), *self.keys]
        self.bitmaps = {"bits:none": set()}
        for size in (3, 600, 20_000):
            ones = self.bitmaps[f"bits:{size}"] = set(
                rng.choices(range(8 * size), k=min(size, 900))
            )
            client.pipeline(("SETBIT", f"bits:{size}", bit, 1) for bit in ones)
        self.bitmap = "bits:none"

    def _fill(self, client, verb, pairs, members):
        self.keys.append(f"{verb}:{len(self.keys)}")
        self.sets.append(members)
        if pairs:
            client(verb, self.keys[-1], *(word for pair in pairs for word in pair))

    def scored(self):
        index = self.rng.choice(list(self.scores))
        return f"k{index + 1}", self.scores[index]

    def some_score(self, scores):
        return self.rng.choice(self.rng.choice([ODD_SCORES, [*scores.values(), 1.0]]))

    def operand(self):
        rng = self.rng
        (key, scores), (other, others) = self.scored(), self.scored()
        sign, holds = rng.choice(list(RELATIONS.items()))
        number = self.some_score(scores)
        passing = {member for member, score in scores.items() if holds(score, number)}
        match rng.choice(["key", "key", "number", "number", "range", "pair", "bits"]):
            case "number":
                return f"{key} {sign} {number}", passing
            case "range":
                below = {member for member, score in scores.items() if score < number + 3}
                return f"({key}{sign}{number} & {key} < {number + 3})", passing & below
            case "pair":
                added, offset = rng.choice([("", 0), ("+2", 2), (" - 0.5", -0.5), ("+ -1e1", -10)])
                both = scores.keys() & others.keys()
                members = {m for m in both if holds(scores[m], others[m] + offset)}
                return f"{key} {sign} {other}{added}", members
            case "bits":
                return f"bits(k{len(self.keys) + 1})", set(map(as_bytes, self.bitmaps[self.bitmap]))
        return super().operand()

    def query(self):
        self.bitmap = self.rng.choice(list(self.bitmaps))
        text, result = self.expression(self.rng.choice([0, 1, 1, 2]))
        keys = [*self.keys, self.bitmap] if "bits" in text else self.keys
        return [text, len(keys), *keys], result

    def scored_questions(self):
        query, result = self.query()
        key, scores = self.scored()
        scores = {member: scores[member] for member in result & scores.keys()}
        limit = self.rng.choice([0, 1, 3, 20, 1500])
        for direction, is_beyond in (("ASC", operator.gt), ("DESC", operator.lt)):
            words = ["SQUERY", *query, "BY", key, direction, "LIMIT", limit]
            yield from self._pages(words, scores, is_beyond, limit or None)

        by, sets = self.range()
        yield ["SQUERYSTATS", *query, "OF", key], statistics(list(scores.values()))
        groups = [statistics([scores[m] for m in each & scores.keys()]) for each in sets]
        yield ["SQUERYSTATS", *query, "BY", by, "OF", key], groups

        counts = {member: sum(member in each for each in sets) for member in scores}
        similar = {m: n / (len(sets) + max(scores[m], n) - n) for m, n in counts.items()}
        top = sorted(similar, key=lambda member: (-similar[member], order(member)))[: limit or None]
        words = ["SQUERYTOP", *query, "JACCARD", key, "BY", by, "LIMIT", limit]
        yield words, [[member, similar[member]] for member in top]

    def _pages(self, words, scores, is_beyond, limit):
        def place(member):
            return scores[member], order(member)

        page = sorted(scores, key=place, reverse=is_beyond is operator.lt)
        yield words, page[:limit]
        score, member = self.some_score(scores), self.rng.choice([*page[:40], *self.members[-15:]])
        score = self.rng.choice([score, scores.get(member, score)])
        offset = self.rng.choice([0, 0, 2, 300])
        page = [m for m in page if is_beyond(place(m), (score, order(member)))][offset:][:limit]
        options = ["WITHSCORES", "AFTER", score, member, "OFFSET", offset]
        yield [*words, *options], [[member, scores[member]] for member in page]


def statistics(scores):
    if not scores:
        return [0, 0.0, Null.RESP3, Null.RESP3]
    total = "nan" if {math.inf, -math.inf} <= set(scores) else math.fsum(scores)
    return [len(scores), total, min(scores), max(scores)]
