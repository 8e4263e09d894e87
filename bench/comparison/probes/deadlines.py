"""Members that expire, as a set with deadlines or as a sorted set whose scores are those."""

import time
from dataclasses import dataclass
from random import Random

from ..datasets import MEMBERS_PER_COMMAND, MILLION, SEED
from ..resp import Command, Exchange, ServerError, encode
from ..server import Server
from .base import Context, Probe, Sample, Unit
from .memory import Footprint

HOUR_MILLISECONDS = 3_600_000
FAR_OFF = 4_000_000_000_000


@dataclass(frozen=True)
class Keeping:
    """How a server keeps deadlines in the key `a`."""

    is_sorted_set: bool

    @property
    def count(self) -> str:
        return "ZCARD a" if self.is_sorted_set else "SCARD a"

    def add(self, deadline: int, members: list[str], key: str = "a") -> Command:
        if self.is_sorted_set:
            return ["ZADD", key, *(word for each in members for word in (str(deadline), each))]
        return ["SADDEX", key, "PXAT", str(deadline), "MEMBERS", str(len(members)), *members]

    def each_with_its_own(self, members: list[str], random: Random) -> bytes:
        times = (FAR_OFF + random.randrange(HOUR_MILLISECONDS) for _ in members)
        return b"".join(
            encode(self.add(at, [each])) for at, each in zip(times, members, strict=True)
        )


SORTED_SET = Keeping(is_sorted_set=True)
DEADLINES = Keeping(is_sorted_set=False)


@dataclass(frozen=True)
class Members:
    """A million of them, as `template` spells the numbers below `limit`, in random order."""

    template: str
    limit: int

    def __call__(self, context: Context) -> list[str]:
        numbers = Random(SEED).sample(range(context.scale(self.limit)), context.scale(MILLION))
        return [self.template.format(number) for number in numbers]


def _load(server: Server, requests: bytes) -> None:
    with server.connect() as loader:
        loader.pipeline(requests)


@dataclass(frozen=True)
class TimedProbe(Probe):
    keeping: Keeping
    members: Members

    @property
    def needs_own_process(self) -> bool:
        return True


class TimedFootprint(TimedProbe):
    unit = Unit.MEMORY

    def measure(self, server: Server, context: Context) -> Sample:
        _load(server, self.keeping.each_with_its_own(self.members(context), Random(SEED)))
        return Footprint(self.keeping.count).measure(server, context)


class RoomsFootprint(TimedProbe):
    unit = Unit.MEMORY

    def measure(self, server: Server, context: Context) -> Sample:
        random, members = Random(SEED), self.members(context)
        arrivals = (
            self.keeping.add(FAR_OFF + random.randrange(HOUR_MILLISECONDS), [each], f"room:{room}")
            for room in range(context.scale(200_000))
            for each in random.choices(members, k=random.randint(1, 7))
        )
        _load(server, b"".join(map(encode, arrivals)))
        return Footprint("DBSIZE").measure(server, context)


class Heartbeats(TimedProbe):
    """Members in random order each get the latest deadline so far, as from a clock."""

    unit = Unit.CPU
    repeatable_on_peers = False

    def measure(self, server: Server, context: Context) -> Sample:
        members, random = self.members(context), Random(SEED)
        _load(server, self.keeping.each_with_its_own(members, random))
        beats = enumerate(random.choices(members, k=len(members) // 2), FAR_OFF + HOUR_MILLISECONDS)
        requests = b"".join(encode(self.keeping.add(at, [member])) for at, member in beats)
        cost, _ = server.cpu_seconds_of(lambda: _load(server, requests))
        return Sample(cost / (len(members) // 2), server.client.call(*self.keeping.count.split()))


class MassExpiry(TimedProbe):
    """Another client's longest wait while all members but one go in the same millisecond.

    One client asks for the count just then: of a sorted set, after sweeping it.
    """

    unit = Unit.WALL
    repeatable_on_peers = False

    def measure(self, server: Server, context: Context) -> Sample:
        members = self.members(context)
        began = time.time()
        _load(server, self._all_until(FAR_OFF, [*members, "survivor"]))
        # Renewing is no slower than adding, so this leaves time to spare.
        deadline = round((time.time() + 2 * (time.time() - began) + 1) * 1000)
        _load(server, self._all_until(deadline, members))
        if time.time() * 1000 >= deadline:
            raise ServerError("the members were due before they had been loaded")

        sweep = (
            [["ZREMRANGEBYSCORE", "a", "0", str(deadline)]] if self.keeping.is_sorted_set else []
        )
        with server.connect() as other, server.connect() as reader:
            other.call("PING")
            time.sleep(max(0, deadline / 1000 - time.time()) + 0.001)
            asking = Exchange(reader, b"".join(map(encode, [*sweep, self.keeping.count.split()])))
            waits: list[float] = []
            while not asking.advance() or not waits:
                asked = time.perf_counter()
                other.call("SADD", "bystander", "member")
                waits.append(time.perf_counter() - asked)
        return Sample(max(waits), server.client.call(*self.keeping.count.split()))

    def _all_until(self, deadline: int, members: list[str]) -> bytes:
        starts = range(0, len(members), MEMBERS_PER_COMMAND)
        batches = (members[start : start + MEMBERS_PER_COMMAND] for start in starts)
        return b"".join(encode(self.keeping.add(deadline, batch)) for batch in batches)
