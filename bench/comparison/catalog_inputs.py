"""The rows on thousands of inputs, and on draws."""

from random import Random

from .datasets import MILLION, Commands, Scale, batched
from .model import Group, Row
from .probes.commands import Cpu
from .probes.traffic import Traffic
from .server import Server

SMALL_KEYS = [f"small:{number}" for number in range(2000)]


def time_buckets(scale: Scale, random: Random) -> Commands:
    """Ids that are a millisecond clock above 22 other bits."""
    now = 400_000_000_000
    for key in SMALL_KEYS:
        ids = [
            (now := now + random.randint(1, 400)) << 22 | random.getrandbits(22)
            for _ in range(scale(300))
        ]
        yield from batched("SADD", key, ids)


def exclusions(scale: Scale, random: Random) -> Commands:
    """Half of each small set is in the big one."""
    ids = [random.getrandbits(62) for _ in range(scale(500_000))]
    yield from batched("SADD", "a", ids)
    for key in SMALL_KEYS:
        others = [random.getrandbits(62) for _ in range(scale(100))]
        yield from batched("SADD", key, [*random.sample(ids, scale(100)), *others])


def with_outlier(scale: Scale, _random: Random) -> Commands:
    return batched("SADD", "a", [*range(0, scale(15 * MILLION), 3), 2**62])


class Draws(Traffic):
    def answer(self, server: Server) -> object:
        """Draws differ from server to server, but each must be a member."""
        drawn = (str(server.client.call(*self.command.split())) for _ in range(100))
        return server.client.call("SMISMEMBER", "a", *drawn)


SMALL = " ".join(SMALL_KEYS)

# fmt: off
INPUTS = [
    Group("thousands", "Thousands of inputs", [
        Row("buckets", "SUNIONSTORE of 2,000 sets of 300 time-ordered 64-bit ids",
            Cpu(f"SUNIONSTORE {{dest}} {SMALL}"), 5, time_buckets),
        Row("exclusions", "SDIFFSTORE of 500,000 random 62-bit ids and 2,000 sets of 200",
            Cpu(f"SDIFFSTORE {{dest}} a {SMALL}"), 5, exclusions),
    ]),
    Group("draws", "Draws from 5M ids and one far from them, pipelined", [
        Row("srandmember", "SRANDMEMBER", Draws("SRANDMEMBER a", 500_000), 1, with_outlier),
    ]),
]
# fmt: on
