"""The rows on expressions with scores, each beside the best way to get it from Redis."""

from dataclasses import replace
from functools import cache
from operator import itemgetter
from random import Random

from .catalog_queries import Cost, Question
from .datasets import MILLION, Commands, Dataset, Scale, batched
from .model import Group, Row
from .probes.waits import Bystander, chain


@cache
def spending(prefix: str) -> Dataset:
    """What 1M users of 2M have spent, and when. 300,000 of them are active, and 1,000 are new."""

    def commands(scale: Scale, random: Random) -> Commands:
        numbers = random.sample(range(scale(2 * MILLION)), scale(MILLION))
        users = [f"{prefix}{number}" for number in numbers]
        for key in ("spent", "before"):
            pairs = ((random.randrange(20_000) / 100, user) for user in users)
            yield from batched("ZADD", key, (word for pair in pairs for word in pair))
        yield from batched("SADD", "active", random.sample(users, scale(300_000)))
        yield from batched("SADD", "new", random.sample(users, scale(1000)))

    return commands


def after_joining(key: str, command: str) -> Question:
    join = f"ZINTERSTORE tmp 2 {key} spent WEIGHTS 0 1"
    return Question(join, command, "DEL tmp", answer=itemgetter(slice(1, -1)))


def count(name: str, title: str, key: str, least: float, target: float) -> Row:
    query = Question(f"SQUERYCARD k1&k2>{least} 2 {key} spent")
    return Row(
        name, title, after_joining(key, f"ZCOUNT tmp ({least} +inf"), target, extension=query
    )


def scores_in(values: list[bytes]) -> list[float]:
    """The two break ties differently."""
    return list(map(float, values[1::2]))


TOP_OF_JOIN = Question(
    "ZINTERSTORE tmp 2 active spent WEIGHTS 0 1",
    "ZRANGE tmp 0 19 REV WITHSCORES",
    "DEL tmp",
    answer=lambda values: scores_in(values[1:-1]),
)
TOP_PAGE = "SQUERY k1 2 active spent BY k2 DESC LIMIT 20 WITHSCORES"
PAIR = "SQUERYCARD k1>k2 2 spent before"
STATS = "SQUERYSTATS k1 2 active spent OF k2"


# fmt: off
def score_questions(dataset: Dataset) -> list[Row]:
    rows = [
        count("filter", "count the set's members over 72.49, against ZINTERSTORE and ZCOUNT",
              "active", 72.49, 100),
        Row("page", "its twenty with the highest scores, against ZINTERSTORE and ZRANGE",
            TOP_OF_JOIN, 100, extension=Question(TOP_PAGE, answer=scores_in)),
        count("narrow-filter", "the count of those over 199.9", "active", 199.9, 1),
        count("small-filter", "the count over 72.49 for a set of 1,000", "new", 72.49, 1),
        Row("pair", "count who spent more than before, against ZINTERSTORE and ZCOUNT",
            Question("ZINTERSTORE tmp 2 spent before WEIGHTS 1 -1", "ZCOUNT tmp (0 +inf", "DEL tmp",
                     answer=itemgetter(slice(1, -1))), 1, extension=Question(PAIR)),
        # The peers would need a script to add them up, after this.
        Row("stats", "the set's count, sum, least and greatest, against ZINTERSTORE alone",
            Cost("ZINTERSTORE tmp 2 active spent WEIGHTS 0 1", "DEL tmp"), 1,
            extension=Cost(STATS)),
    ]
    return [replace(row, data=dataset) for row in rows]


def score_wait(name: str, title: str, command: str) -> Row:
    return Row(name, title, Bystander(chain("SMEMBERS active"), has_steady_reply=False), None,
               spending(""), extension=Bystander(chain(command), has_steady_reply=False),
               against_itself=True)


SCORE_QUERIES = [
    Group("id-scores", "A sorted set of 1M ids from 2M, and a set of 300,000 of them",
          score_questions(spending(""))),
    Group("string-scores", "The same with `user:N`", score_questions(spending("user:"))),
    Group("score-waits", "Another client's longest wait, against SMEMBERS of that set of ids", [
        score_wait("pair", "a comparison of two scores", PAIR),
        score_wait("stats", "SQUERYSTATS", STATS),
        score_wait("page", "a page by score, at an offset of 200,000", f"{TOP_PAGE} OFFSET 200000"),
    ]),
]
# fmt: on
