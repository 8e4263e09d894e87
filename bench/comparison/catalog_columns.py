"""The rows on the commands of sorted sets and hashes."""

from functools import cache
from random import Random

from .datasets import MILLION, TAGGED_KEYS, Commands, Dataset, Scale, batched
from .model import Group, Row
from .probes.commands import Cpu
from .probes.memory import Footprint
from .probes.traffic import Traffic
from .probes.waits import Bystander, chain

# redis-benchmark spells its random numbers with twelve digits, so a leading 1 makes one an integer.
SPELLINGS = {"ids": "1{}", "users": "user:{}"}


@cache
def ranking(spelling: str) -> Dataset:
    """1M members of 2M in `a`, with scores such as 72.49."""

    def commands(scale: Scale, random: Random) -> Commands:
        numbers = random.sample(range(scale(2 * MILLION)), scale(MILLION))
        pairs = ((random.randrange(20_000) / 100, spelling.format(n)) for n in numbers)
        return batched("ZADD", "a", (word for pair in pairs for word in pair))

    return commands


def large_hash(scale: Scale, random: Random) -> Commands:
    numbers = random.sample(range(scale(2 * MILLION)), scale(MILLION))
    return batched("HSET", "a", (word for n in numbers for word in (f"user:{n:012}", n % 1000)))


@cache
def objects(verb: str, size: int) -> Dataset:
    """Many keys of a few short entries."""
    fields = ["name", "city", "age", "plan", "seen", "rank", "team", "lang", "role", "tier"][:size]

    def commands(scale: Scale, random: Random) -> Commands:
        for number in range(scale(TAGGED_KEYS)):
            pairs = ((field, str(random.randrange(20_000) / 100)) for field in fields)
            words = (word for pair in pairs for word in (pair[::-1] if verb == "ZADD" else pair))
            yield [verb, f"object:{number:012}", *words]

    return commands


def on_objects(command: str, effect: str | None = None) -> Traffic:
    verb, _, rest = command.partition(" ")
    request = f"{verb} object:__rand_int__ {rest}"
    return Traffic(request, MILLION, keyspace=TAGGED_KEYS, effect=effect)


def wait(name: str, title: str, *commands: str, data: Dataset) -> Row:
    return Row(name, title, Bystander(chain(*commands), has_steady_reply=False), 10, data)


# fmt: off
def ranking_rows(spelling: str) -> list[Row]:
    data, member = ranking(spelling.format("{:012}")), spelling.format("__rand_int__")
    return [
        Row("zadd", "pipelined ZADD of a random score",
            Traffic(f"ZADD a __rand_int__ {member}", MILLION, effect="ZCARD a"), 1.5, data),
        Row("zscore", "pipelined ZSCORE", Traffic(f"ZSCORE a {member}", MILLION), 1.5, data),
        Row("zrank", "pipelined ZRANK", Traffic(f"ZRANK a {member}", MILLION), 1, data),
        Row("zrange", "pipelined ZRANGE of ten, from a random score",
            Traffic("ZRANGE a __rand_int__e-4 +inf BYSCORE LIMIT 0 10 WITHSCORES", 300_000), 1.5,
            data),
        Row("top-ten", "pipelined ZRANGE of the top ten", Traffic("ZRANGE a 0 9 REV", 500_000), 1.5,
            data),
    ]


IDS = ranking("{}")

COLUMNS = [
    Group("columns", "Memory of sorted sets and hashes", [
        Row("scored-ids", "for each of 1M ids from 2M, with a score", Footprint("ZCARD a"), 2, IDS),
        Row("scored-users", "for each of 1M `user:N`, with a score", Footprint("ZCARD a"), 1,
            ranking("user:{}")),
        Row("fields", "for each of 1M fields", Footprint("HLEN a"), 1, large_hash),
        Row("small-sorted-sets", "for each of 300,000 sorted sets of 5", Footprint("DBSIZE"), 1,
            objects("ZADD", 5)),
        Row("small-hashes", "for each of 300,000 hashes of 5", Footprint("DBSIZE"), 1,
            objects("HSET", 5)),
    ]),
    *(Group(f"ranked-{name}", f"A sorted set of 1M {name}", ranking_rows(spelling))
      for name, spelling in SPELLINGS.items()),
    Group("hashes", "300,000 hashes of ten fields, and one of 1M", [
        Row("hset", "pipelined HSET", on_objects("HSET seen __rand_int__", "DBSIZE"), 1.5,
            objects("HSET", 10)),
        Row("hget", "pipelined HGET", on_objects("HGET seen"), 1.5, objects("HSET", 10)),
        Row("hgetall", "pipelined HGETALL", on_objects("HGETALL"), 1.5, objects("HSET", 10)),
        Row("hset-large", "pipelined HSET in the large one",
            Traffic("HSET a user:__rand_int__ 1", MILLION, effect="HLEN a"), 1.5, large_hash),
        Row("hget-large", "pipelined HGET in the large one",
            Traffic("HGET a user:__rand_int__", MILLION), 1.5, large_hash),
    ]),
    Group("heavy-columns", "Heavy commands on 1M entries", [
        Row("zunionstore", "ZUNIONSTORE of one, then DEL", Cpu("ZUNIONSTORE tmp 1 a", "DEL tmp"), 1,
            IDS),
        wait("union-wait", "another client's longest wait during that", "ZUNIONSTORE tmp 1 a",
             "DEL tmp", data=IDS),
        wait("trim-wait", "the same during COPY and ZREMRANGEBYSCORE of half", "COPY a tmp",
             "ZREMRANGEBYSCORE tmp 0 100", "DEL tmp", data=IDS),
        wait("hgetall-wait", "the same during HGETALL", "HGETALL a", data=large_hash),
    ]),
]
# fmt: on
