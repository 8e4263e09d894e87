"""Questions on sixty days of visitors: Venn, against Redis's bitmaps and against DuckDB."""

import argparse
import math
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

from .catalog_queries import AT_LEAST, DAY_KEYS, DAYS, FACETS
from .catalog_strings import days
from .datasets import SEED, Commands, Scale, batched
from .duckdb import DuckDb, launch_duckdb
from .report import times
from .resp import ServerError, encode
from .server import Server, launch

DESCRIPTION = """\
Prints each one's processor time for four questions on sixty days of 100,000 visitors from 500,000,
and the others' times over Venn's. Bitmaps need small ids, and cannot compare scores."""

WINDOW_SECONDS = 0.02
REPEATS = 5

# DuckDB's type for each kind of member, and how far ahead of it Venn is to be.
MEMBERS = {"integers": ("INTEGER", 1), "UUIDs": ("UUID", 100)}


@dataclass(frozen=True)
class Question:
    title: str
    venn: str
    bitmaps: list[str]  # Their answer is the replies to BITCOUNT.
    sql: str


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: list[int]


def _at_least_five() -> Iterator[str]:
    """Full adders, as Venn's own counters use, and then a comparison of the sums with 5."""
    names = (f"tmp:{number}" for number in count())
    places, addends = [], list(DAY_KEYS)
    while addends:
        carries = []
        while len(addends) > 1:
            (a, b, *c), total, carry = addends[-3:], next(names), next(names)
            yield f"BITOP XOR {total} {' '.join(addends[-3:])}"
            yield f"BITOP AND {carry} {a} {b}"
            for third in c:
                yield from (f"BITOP ANDOR tmp {third} {a} {b}", f"BITOP OR {carry} {carry} tmp")
            addends[-3:] = [total]
            carries.append(carry)
        places.append(addends[0])
        addends = carries
    ones, twos, fours, *higher = places
    yield f"BITOP ANDOR tmp {fours} {ones} {twos}"
    yield from (f"BITOP OR tmp tmp {' '.join(higher)}", "BITCOUNT tmp")


QUESTIONS = [
    Question(
        "a month's count",
        f"SUNIONCARD {DAYS}",
        [f"BITOP OR tmp {' '.join(DAY_KEYS)}", "BITCOUNT tmp"],
        "SELECT count(DISTINCT visitor) FROM visits WHERE day <= 30",
    ),
    Question(
        "who came on 5 of its days",
        AT_LEAST,
        list(_at_least_five()),
        "SELECT count(*) FROM"
        " (SELECT 1 FROM visits WHERE day <= 30 GROUP BY visitor HAVING count(*) >= 5)",
    ),
    Question(
        "a row of retention",
        FACETS,
        [line for key in DAY_KEYS for line in (f"BITOP AND tmp day:1 {key}", "BITCOUNT tmp")],
        "SELECT count(*) FROM visits WHERE day <= 30"
        " AND visitor IN (SELECT visitor FROM visits WHERE day = 1) GROUP BY day ORDER BY day",
    ),
    Question(
        "a day's visitors who spent over 72.49",
        "SQUERYCARD k1&k2>72.49 2 day:1 spent",
        [],
        "SELECT count(*) FROM visits JOIN spent USING (visitor) WHERE day = 1 AND amount > 72.49",
    ),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    parser.add_argument("server", type=Path, help="venn-server")
    parser.add_argument("redis", type=Path, help="redis-server, 8.2 or later")
    parser.add_argument("duckdb", type=Path, help="DuckDB's shell")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies sizes (default: 1)")
    options = parser.parse_args()
    print("| members | question | Venn | bitmaps | ratio | DuckDB | ratio | verdict |")
    print(f"| --- | --- |{' ---: |' * 5} --- |")
    try:
        for members in MEMBERS:
            with ExitStack() as cleanup:
                venn = cleanup.enter_context(launch(options.server.absolute()))
                redis = cleanup.enter_context(launch(options.redis.absolute()))
                duckdb = cleanup.enter_context(launch_duckdb(options.duckdb))
                bitmaps = redis if members == "integers" else None
                _load(members, Scale(options.scale), venn, bitmaps, duckdb)
                for question in QUESTIONS:
                    cells = _compare(question, venn, bitmaps, duckdb, MEMBERS[members][1])
                    print(f"| {members} | {question.title} | {' | '.join(cells)} |", flush=True)
    except (ServerError, OSError, subprocess.SubprocessError) as fault:
        parser.exit(1, f"{parser.prog}: {fault}\n")
    return 0


def _load(members: str, scale: Scale, venn: Server, redis: Server | None, duckdb: DuckDb) -> None:
    random = Random(SEED)
    visits: dict[str, list[str]] = defaultdict(list)
    for command in days(members)(scale, random):
        assert isinstance(command, list)
        visits[command[1]] += command[2:]
    everyone = dict.fromkeys(visitor for day in visits.values() for visitor in day)
    spent = {visitor: random.randrange(20_000) / 100 for visitor in everyone}

    pairs = (word for visitor, amount in spent.items() for word in (amount, visitor))
    _send(venn, batched("ZADD", "spent", pairs))
    for key, visitors in visits.items():
        _send(venn, batched("SADD", key, visitors))
        if redis:
            _send(redis, _as_bitmap(key, visitors))
    column = f"visitor {MEMBERS[members][0]}"
    rows = (f"{key.removeprefix('day:')},{each}" for key, day in visits.items() for each in day)
    duckdb.load("visits", f"day TINYINT, {column}", rows)
    duckdb.load("spent", f"{column}, amount DOUBLE", (f"{v},{a}" for v, a in spent.items()))


def _as_bitmap(key: str, visitors: list[str]) -> Commands:
    words: dict[int, int] = defaultdict(int)
    for number in map(int, visitors):
        words[number // 32] |= 1 << (31 - number % 32)
    fields = (("SET", "u32", f"#{index}", bits) for index, bits in words.items())
    return batched("BITFIELD", key, (word for field in fields for word in field))


def _send(server: Server, commands: Commands) -> None:
    server.client.pipeline(b"".join(map(encode, commands)))


def _compare(
    question: Question, venn: Server, redis: Server | None, duckdb: DuckDb, lead: int
) -> list[str]:
    own = _time_commands(venn, [question.venn])
    bitmaps = _time_commands(redis, question.bitmaps) if redis and question.bitmaps else None
    cells, is_met = [f"{own.seconds * 1e6:,.0f} µs"], True
    for peer, target in ((bitmaps, 1), (_time_sql(duckdb, question.sql), lead)):
        if peer is None:
            cells += ["", ""]
            continue
        if peer.answer != own.answer:
            raise ServerError(f"the answers differ on {question.title}")
        cells += [f"{peer.seconds * 1e6:,.0f} µs", times(peer.seconds / own.seconds)]
        is_met &= peer.seconds / own.seconds >= target
    return [*cells, "met" if is_met else "**missed**"]


def _time_commands(server: Server, lines: list[str]) -> Timing:
    answer: list[int] = []
    for words in map(str.split, lines):
        reply = server.client.call(*words)
        if words[0] != "BITOP":
            answer += [int(str(each)) for each in (reply if isinstance(reply, list) else [reply])]
    requests = b"".join(encode(line.split()) for line in lines)

    def cost(calls: int) -> float:
        return server.cpu_seconds_of(lambda: server.client.pipeline(requests * calls))[0]

    return Timing(_median_cost(cost), answer)


def _time_sql(duckdb: DuckDb, sql: str) -> Timing:
    def cost(calls: int) -> float:
        before = duckdb.settled_cpu_seconds()
        duckdb.ask(";".join([sql] * calls))
        return duckdb.settled_cpu_seconds() - before

    return Timing(_median_cost(cost), list(map(int, duckdb.ask(sql))))


def _median_cost(cost_of: Callable[[int], float]) -> float:
    calls = math.ceil(WINDOW_SECONDS / cost_of(1))
    return median(cost_of(calls) / calls for _ in range(REPEATS))
