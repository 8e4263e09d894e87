"""Resident memory."""

import time
from dataclasses import dataclass

from ..datasets import batched, users
from ..resp import encode
from ..server import Server
from .base import Context, Probe, Sample, Unit

SETTLE_SECONDS = 2


class Idle(Probe):
    """All that a settled process holds."""

    unit = Unit.MEMORY
    needs_own_process = True

    def measure(self, server: Server, context: Context) -> Sample:
        time.sleep(SETTLE_SECONDS)
        return Sample(server.resident_bytes())


@dataclass(frozen=True)
class Footprint(Idle):
    """Growth since the start, for each of the items that the command `count` counts."""

    count: str = "SCARD a"

    def measure(self, server: Server, context: Context) -> Sample:
        growth = super().measure(server, context).cost - server.resident_at_start
        items = int(str(server.client.call(*self.count.split())))
        return Sample(growth / max(items, 1), items)


@dataclass(frozen=True, kw_only=True)
class Churned(Footprint):
    """The footprint of a set after `rounds` of replacing nine members in ten."""

    size: int
    rounds: int

    def measure(self, server: Server, context: Context) -> Sample:
        size = context.scale(self.size)
        members: list[str] = []
        with server.connect() as connection:
            for generation in range(self.rounds + 1):
                # Survivors are scattered among the removed, as allocators like least.
                survivors = members[generation % 10 :: 10]
                del members[generation % 10 :: 10]
                added = list(users(range(generation * size, (generation + 1) * size)))
                del added[size - len(survivors) :]
                for verb, changed in (("SREM", members), ("SADD", added)):
                    connection.pipeline(b"".join(map(encode, batched(verb, "a", changed))))
                members = survivors + added
        return super().measure(server, context)
