"""Seeded data sets. Each yields the commands that build it, in keys `a`, `b`, ... unless noted."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from random import Random
from typing import TypeAlias

from .resp import Command, encode

SEED = 1
MILLION = 1_000_000
MEMBERS_PER_COMMAND = 1000
WITNESSES = 1000

TAGGED_KEYS = 300_000
MANY_KEYS = [f"set:{number}" for number in range(50)]
COUNTER_KEYS = [f"counter:{number}" for number in range(30)]


@dataclass(frozen=True)
class Scale:
    factor: float

    def __call__(self, size: int) -> int:
        return max(1, round(size * self.factor))


@dataclass(frozen=True)
class Stamped:
    """Commands that were copied from a template, which is a hundred times quicker than encoding."""

    requests: bytes
    last_member: str


Commands: TypeAlias = Iterator[Command]
Dataset: TypeAlias = Callable[[Scale, Random], Iterator[Command | Stamped]]


@dataclass(frozen=True)
class Payload:
    requests: bytes
    witnesses: list[str]  # Members from all over the data, to look for in a stored result.


@lru_cache(maxsize=1)  # Rows that share data are run together.
def generate(dataset: Dataset, scale: Scale) -> Payload:
    requests, members = [], []
    for command in dataset(scale, Random(SEED)):
        if isinstance(command, Stamped):
            requests.append(command.requests)
            members.append(command.last_member)
        else:
            requests.append(encode(command))
            members.append(command[-1])
    return Payload(b"".join(requests), members[:: 1 + len(members) // WITNESSES])


def batched(verb: str, key: str, members: Iterable[object]) -> Commands:
    words = map(str, members)
    while batch := list(islice(words, MEMBERS_PER_COMMAND)):
        yield [verb, key, *batch]


def in_turn(member: Callable[[int], object], size: int, keys: list[str]) -> Commands:
    """Sets that share nothing, each given one member at a time."""
    for number in range(size * len(keys)):
        yield ["SADD", keys[number % len(keys)], str(member(number))]


def users(numbers: Iterable[int]) -> Iterator[str]:
    return (f"user:{number}" for number in numbers)


@cache
def _thousand_users(key: str, stamp: str) -> bytes:
    return encode(["SADD", key, *(f"user:{stamp}{number:03}" for number in range(1000))])


def user_range(key: str, first: int, end: int) -> Iterator[Command | Stamped]:
    """The same members as `users(range(first, end))`."""
    thousands = range(first // 1000 + 1, end // 1000)
    yield from batched("SADD", key, users(range(first, min(end, thousands.start * 1000))))
    for digits in map(str, thousands):
        stamp = "#" * len(digits)
        request = _thousand_users(key, stamp).replace(stamp.encode(), digits.encode())
        yield Stamped(request, f"user:{digits}999")
    yield from batched("SADD", key, users(range(max(thousands.start, thousands.stop) * 1000, end)))


def _shuffled(members: Iterable[object], random: Random) -> list[object]:
    return sorted(members, key=lambda _: random.random())


def _half_shared(members: Iterable[object], random: Random) -> Commands:
    """The first two thirds of `members` and the last two, each in random order."""
    pool = list(members)
    third = len(pool) // 3
    yield from batched("SADD", "a", _shuffled(pool[: len(pool) - third], random))
    yield from batched("SADD", "b", _shuffled(pool[third:], random))


def _dense_ids(scale: Scale, random: Random) -> list[int]:
    return random.sample(range(scale(10 * MILLION)), scale(MILLION))


def nothing(_scale: Scale, _random: Random) -> Commands:
    yield from ()


# Rows share a data set only if they have the same function for it, hence the caches.
@cache
def user_set(size: int) -> Dataset:
    return lambda scale, _: user_range("a", 0, scale(size))


@cache
def ordered_pair(size: int) -> Dataset:
    """Like `user_pair` but not shuffled, which at tens of millions would take minutes."""

    def build(scale: Scale, _random: Random) -> Iterator[Command | Stamped]:
        half = scale(size // 2)
        yield from user_range("a", 0, 2 * half)
        yield from user_range("b", half, 3 * half)

    return build


@cache
def user_pair(size: int) -> Dataset:
    return lambda scale, random: _half_shared(users(range(scale(size * 3 // 2))), random)


def user_trio(scale: Scale, random: Random) -> Iterator[Command | Stamped]:
    """`c` takes a quarter out of what `a` and `b` share."""
    yield from user_pair(MILLION)(scale, random)
    yield from batched("SADD", "c", users(range(0, scale(4 * MILLION), 4)))


def long_pair(scale: Scale, random: Random) -> Commands:
    urls = (f"https://example.com/{random.randbytes(40).hex()}" for _ in range(scale(300_000)))
    return _half_shared(urls, random)


def id_set(scale: Scale, random: Random) -> Commands:
    return batched("SADD", "a", _dense_ids(scale, random))


def id_pair(scale: Scale, random: Random) -> Commands:
    for key in "ab":
        yield from batched("SADD", key, _dense_ids(scale, random))


def random_id_set(scale: Scale, random: Random) -> Commands:
    return batched("SADD", "a", (random.getrandbits(62) for _ in range(scale(MILLION))))


def random_id_pair(scale: Scale, random: Random) -> Commands:
    return _half_shared((random.getrandbits(62) for _ in range(scale(1_500_000))), random)


def skewed_pair(scale: Scale, random: Random) -> Commands:
    small = random.sample(range(scale(2 * MILLION)), scale(1000))
    yield from batched("SADD", "small", users(small))
    yield from batched("SADD", "large", users(range(scale(MILLION))))


def many_sets(scale: Scale, random: Random) -> Commands:
    """A quarter of each set is common to all, so that an intersection cannot end early."""
    common = range(scale(5000))
    for key in MANY_KEYS:
        own = random.sample(range(len(common), scale(MILLION)), scale(15_000))
        yield from batched("SADD", key, _shuffled(users([*common, *own]), random))


def mixed_encodings(scale: Scale, random: Random) -> Commands:
    """One word among the numbers keeps `strings` and `listpack` out of any integer encoding."""
    ids = _dense_ids(scale, random)
    yield from batched("SADD", "ids", ids)
    yield from batched("SADD", "strings", ["word", *ids[::2], *users(ids[1::2])])
    yield from batched("SADD", "intset", [*ids[:250], *range(250)])
    yield from batched("SADD", "listpack", ["word", *ids[:50], *users(range(49))])


def listpack_pair(_scale: Scale, random: Random) -> Commands:
    return _half_shared((f"tag{number}" for number in range(30)), random)


def _one_member_keys(count: int) -> Iterator[Stamped]:
    template = b"".join(encode(["SADD", f"key:######{n:03}", "member"]) for n in range(1000))
    for thousand in range(max(1, count // 1000)):
        yield Stamped(template.replace(b"######", b"%06d" % thousand), "member")


def many_keys(scale: Scale, _random: Random) -> Iterator[Stamped]:
    return _one_member_keys(scale(MILLION))


def keys_past_the_limit(_scale: Scale, _random: Random) -> Iterator[Stamped]:
    """Unscaled, since it must fill a `maxmemory` of 20 MB."""
    return _one_member_keys(600_000)


def large_id_set(scale: Scale, random: Random) -> Commands:
    """One id in every ten."""
    tens = range(0, scale(30 * MILLION), 10)
    return batched("SADD", "a", (ten + int(10 * random.random()) for ten in tens))


@cache
def tagged_articles(key: str) -> Dataset:
    def build(scale: Scale, random: Random) -> Commands:
        tags = [f"tag{number}" for number in range(100)]
        for number in range(scale(TAGGED_KEYS)):
            yield ["SADD", key.format(number), *random.sample(tags, 5)]

    return build


def benchmark_set(scale: Scale, random: Random) -> Commands:
    """What redis-benchmark's SADD leaves: 2M draws from 2M numbers, padded as it pads them."""
    draws = dict.fromkeys(random.choices(range(scale(2 * MILLION)), k=scale(2 * MILLION)))
    return batched("SADD", "a", (f"user:{number:012}" for number in draws))


def dense_counters(_scale: Scale, random: Random) -> Commands:
    """Unscaled, since a dense counter has one size."""
    for key in COUNTER_KEYS:
        yield from batched("PFADD", key, users(random.sample(range(MILLION), 10_000)))
