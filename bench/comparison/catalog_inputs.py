"""The rows on many inputs, on unions that one thing could slow, and on draws."""

from random import Random

from .catalog_queries import DAY_KEYS
from .datasets import MILLION, Commands, Scale, batched, id_pair
from .model import Group, Row
from .probes.base import Context, Sample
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


def scattered_month(scale: Scale, random: Random) -> Commands:
    ids = [random.getrandbits(62) for _ in range(scale(500_000))]
    for key in DAY_KEYS:
        yield from batched("SADD", key, random.sample(ids, scale(100_000)))


def pair_with_a_guest(scale: Scale, random: Random) -> Commands:
    yield from id_pair(scale, random)
    yield ["SADD", "a", "-1"]


class WithOneDeadline(Cpu):
    def measure(self, server: Server, context: Context) -> Sample:
        server.client.call("SEXPIRE", "a", "86400", "MEMBERS", "1", "-1")
        return super().measure(server, context)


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
    Group("unions", "SUNIONSTORE", [
        Row("scattered", "of 30 sets of 100,000 random 62-bit ids from 500,000",
            Cpu(f"SUNIONSTORE {{dest}} {' '.join(DAY_KEYS)}"), 50, scattered_month),
        Row("one-deadline", "of two sets of 1M ids, of which one has a deadline in Venn alone",
            Cpu("SUNIONSTORE {dest} a b"), 200, pair_with_a_guest,
            extension=WithOneDeadline("SUNIONSTORE {dest} a b")),
    ]),
    Group("draws", "Draws from 5M ids and one far from them, pipelined", [
        Row("srandmember", "SRANDMEMBER", Draws("SRANDMEMBER a", 500_000), 1, with_outlier),
    ]),
]
# fmt: on
