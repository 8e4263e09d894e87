"""The rows on counts, rankings, pages and draws, each beside the best way to get it from Redis."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from operator import itemgetter
from random import Random

from . import datasets as data
from .datasets import MILLION, Commands, Dataset, Scale, batched
from .model import Group, Row
from .probes.base import Context, Probe, Sample, Unit
from .probes.commands import Cpu
from .probes.waits import Bystander, chain
from .server import Server

DAY_KEYS = [f"day:{number}" for number in range(1, 31)]
DAYS = f"30 {' '.join(DAY_KEYS)}"


@cache
def month(daily: int, prefix: str) -> Dataset:
    """Each day, a tenth of the visitors come."""

    def commands(scale: Scale, random: Random) -> Commands:
        for key in DAY_KEYS:
            visitors = random.sample(range(10 * scale(daily)), scale(daily))
            yield from batched("SADD", key, (f"{prefix}{number}" for number in visitors))

    return commands


class Question(Cpu):
    """Commands whose answer is some of the values in their replies, whatever their types."""

    repeatable_on_peers = False

    def __init__(self, *commands: str, answer: Callable[[list[bytes]], object] = list) -> None:
        super().__init__(*commands)
        self._answer = answer

    def _answer_in(self, replies: bytes) -> object:
        values = [line for line in replies.split() if not line.startswith((b"*", b"$"))]
        return self._answer([value.removeprefix(b":") for value in values])


class Cost(Cpu):
    """For a ratio between two different questions. Other rows check their answers."""

    def _answer_in(self, _replies: bytes) -> object:
        return None


@dataclass(frozen=True)
class MiddlePage(Probe):
    """A hundred members from the middle of `a`."""

    unit = Unit.CPU
    order: str = ""
    is_query: bool = False

    def measure(self, server: Server, context: Context) -> Sample:
        half = int(str(server.client.call("SCARD", "a"))) // 2
        if not self.is_query:
            return Question(f"SORT a {self.order} LIMIT {half} 100").measure(server, context)
        before = server.client.call(*f"SORT a {self.order} LIMIT {half - 1} 1".split())
        assert isinstance(before, list)
        return Question(f"SQUERY k1 1 a ASC AFTER {before[0]} LIMIT 100").measure(server, context)


# Scripts have no SHA-256, so this ranks by the cheaper SHA-1.
SEEDED_DRAW = """
local best = {{}}
for _, member in ipairs(redis.call('SINTER', KEYS[1], KEYS[2])) do
  local ticket = redis.sha1hex(ARGV[1] .. member) .. member
  if #best < 10 or ticket < best[10] then
    best[math.min(#best + 1, 10)] = ticket
    table.sort(best)
  end
end
return best"""

AT_LEAST = f"SQUERYCARD atleast(5,k1..k30) {DAYS}"
TOP = f"SQUERYTOP any(k1..k30) {DAYS} BY k1..k30 LIMIT 10"
FACETS = f"SQUERYFACETS k1 {DAYS} BY k1..k30"
DRAW = "SQUERYDRAW k1&k2 2 day:1 day:2 COUNT 10"
SCORES = f"ZUNIONSTORE tmp {DAYS}"


# fmt: off
def questions(dataset: Dataset) -> list[Row]:
    rows = [
        Row("atleast", "who came on 5 days, against ZUNIONSTORE and ZCOUNT",
            Question(SCORES, "ZCOUNT tmp 5 +inf", "DEL tmp", answer=itemgetter(slice(1, 2))), 1,
            extension=Question(AT_LEAST)),
        # The two break ties differently, so only their counts are compared.
        Row("top", "the 10 who came most, against ZUNIONSTORE and ZRANGE",
            Question(SCORES, "ZRANGE tmp 0 9 REV WITHSCORES", "DEL tmp",
                     answer=itemgetter(slice(2, -1, 2))), 1,
            extension=Question(TOP, answer=itemgetter(slice(1, None, 2)))),
        Row("facets", "a row of retention, against SCARD and 29 SINTERCARDs",
            Question("SCARD day:1", *(f"SINTERCARD 2 day:1 {key}" for key in DAY_KEYS[1:])), 1,
            extension=Question(FACETS)),
        Row("draw", "10 who came on two days, against SINTERSTORE and SRANDMEMBER",
            Question("SINTERSTORE tmp day:1 day:2", "SRANDMEMBER tmp 10", "DEL tmp",
                     answer=lambda values: len(values[1:-1])), 1,
            extension=Question(DRAW, answer=len)),
        Row("seeded-draw", "the same with a seed, against a script that hashes them",
            Question(f"EVAL {shlex.quote(SEEDED_DRAW)} 2 day:1 day:2 seed", answer=len), 1,
            extension=Question(f"{DRAW} SEED seed", answer=len)),
    ]
    return [replace(row, data=dataset) for row in rows]


def page(name: str, title: str, order: str, target: float, dataset: Dataset) -> Row:
    return Row(name, title, MiddlePage(order), target, dataset,
               extension=MiddlePage(order, is_query=True))


def wait(name: str, title: str, command: str) -> Row:
    return Row(name, title, Bystander(chain(f"SUNIONCARD {DAYS}"), has_steady_reply=False), None,
               STRING_MONTH, extension=Bystander(chain(command), has_steady_reply=False),
               against_itself=True)


ID_MONTH = month(300_000, "")
STRING_MONTH = month(100_000, "user:")
UNION = Cost(f"SUNIONCARD {DAYS}")

QUERIES = [
    Group("counting", "30 sets of 300,000 ids from 3M, against SUNIONCARD of them", [
        Row("atleast", "SQUERYCARD of `atleast(5, k1..k30)`", UNION, 1 / 4, ID_MONTH,
            extension=Cost(AT_LEAST), against_itself=True),
        Row("top", "SQUERYTOP of `any(k1..k30)` by all 30", UNION, 1 / 8, ID_MONTH,
            extension=Cost(TOP), against_itself=True),
    ]),
    Group("id-questions", "Questions on 30 sets of 300,000 ids from 3M", questions(ID_MONTH)),
    Group("string-questions", "Questions on 30 sets of 100,000 `user:N` from 1M",
          questions(STRING_MONTH)),
    Group("pages", "A page of 100 from the middle, against SORT with LIMIT", [
        page("ids", "of 1M ids from 10M", "", 1000, data.id_set),
        page("strings", "of 1M `user:N`", "ALPHA", 1, data.user_set(MILLION)),
    ]),
    Group("question-waits", "Another client's longest wait, against SUNIONCARD of those strings", [
        wait("atleast", "SQUERYCARD of `atleast`", AT_LEAST),
        wait("top", "SQUERYTOP", TOP),
        wait("facets", "SQUERYFACETS", FACETS),
        wait("page", "an ordered page", f"SQUERY any(k1..k30) {DAYS} ASC LIMIT 100"),
        wait("seeded-draw", "SQUERYDRAW with a seed", "SQUERYDRAW k1 1 day:1 COUNT 10 SEED seed"),
    ]),
]
# fmt: on
