"""The rows on strings that recur from set to set, and on those that do not."""

from base64 import urlsafe_b64encode
from collections.abc import Callable
from functools import cache
from random import Random
from uuid import UUID

from .catalog_queries import AT_LEAST, DAYS, DRAW, FACETS, TOP, Cost
from .datasets import MILLION, Commands, Dataset, Scale, batched, in_turn
from .model import Group, Row
from .probes.commands import Cpu
from .probes.lifecycle import Load, Save, SnapshotSize, Stop, Sync
from .probes.memory import Footprint

Spelling = Callable[[int, Random], str]

SPELLINGS: dict[str, Spelling] = {
    "UUIDs": lambda _, random: str(UUID(int=random.getrandbits(128), version=4)),
    "addresses": lambda n, random: f"{_word(random)}.{_word(random)}{n}@example.com",
    "cookies": lambda _, random: urlsafe_b64encode(random.randbytes(24)).decode(),
    "URLs": lambda n, random: f"https://example.com/articles/{n}/{_word(random)}",
    "integers": lambda n, _: str(n),
}


def _word(random: Random) -> str:
    return "".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=random.randint(4, 9)))


@cache
def days(spelling: str, count: int = 60) -> Dataset:
    """Each day, a fifth of the visitors come."""

    def commands(scale: Scale, random: Random) -> Commands:
        visitors = [SPELLINGS[spelling](number, random) for number in range(scale(500_000))]
        for day in range(1, count + 1):
            yield from batched("SADD", f"day:{day}", random.sample(visitors, scale(100_000)))

    return commands


def uuid_set(scale: Scale, random: Random) -> Commands:
    return batched("SADD", "a", (SPELLINGS["UUIDs"](n, random) for n in range(scale(MILLION))))


def filled_in_turn(scale: Scale, _random: Random) -> Commands:
    keys = ["a", "b", *(f"set:{number}" for number in range(998))]
    return in_turn(lambda number: f"user:{number}", scale(1000), keys)


def stored_and_deleted(verb: str, keys: str) -> Cpu:
    """Deleting counts, since that is when a result's strings are let go."""
    return Cpu(f"{verb} tmp {keys}", "DEL tmp")


def pair_algebra(dataset: Dataset) -> list[Row]:
    return [Row("sintercard", "SINTERCARD", Cpu("SINTERCARD 2 a b"), 500, dataset)] + [
        Row(verb.lower(), f"{verb}, then DEL", stored_and_deleted(verb, "a b"), 300, dataset)
        for verb in ("SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE")
    ]


def days_rows(dataset: Dataset) -> list[Row]:
    month = stored_and_deleted("SUNIONSTORE", DAYS.removeprefix("30 "))
    return [
        Row("memory", "memory for each day", Footprint("DBSIZE"), 12, dataset),
        Row("month", "SUNIONSTORE of thirty, then DEL", month, 300, dataset),
    ]


def questions(dataset: Dataset) -> list[Row]:
    commands = {"atleast": AT_LEAST, "top": TOP, "facets": FACETS, "draw": DRAW}
    return [
        Row(name, command.split()[0], Cost(command), None, dataset)
        for name, command in commands.items()
    ]


UUID_DAYS = days("UUIDs")

# fmt: off
STRINGS = [
    *(Group(spelling.lower(), f"Sixty days of {spelling}", days_rows(days(spelling)))
      for spelling in ("addresses", "cookies", "URLs")),
    # The peers lack these commands, so run them on Venn alone.
    *(Group(f"asking-{spelling.lower()}", f"Questions on thirty days of {spelling}",
            questions(days(spelling, 30)))
      for spelling in ("UUIDs", "integers")),
    Group("files", "Sixty days of UUIDs", [
        Row("snapshot-size", "the snapshot's size", SnapshotSize(), 7, UUID_DAYS),
        Row("save-days", "SAVE", Save(), None, UUID_DAYS),
        Row("load-days", "loading them at start", Load(), 20, UUID_DAYS),
        Row("stop-days", "stopping, with a save", Stop(), None, UUID_DAYS),
        Row("sync-days", "syncing a new replica", Sync(), None, UUID_DAYS),
    ]),
    Group("in-turn", "1,000 sets of 1,000 `user:N` that share nothing, filled in turn", [
        Row("memory", "memory for each set", Footprint("DBSIZE"), 1, filled_in_turn),
        Row("smembers", "SMEMBERS", Cpu("SMEMBERS a"), 1, filled_in_turn),
        Row("union", "SUNIONSTORE of two, then DEL", stored_and_deleted("SUNIONSTORE", "a b"), 1,
            filled_in_turn),
    ]),
]
# fmt: on
