"""Memory."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

from ..datasets import batched, users
from ..resp import ServerError, encode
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


@dataclass(frozen=True)
class Allocated(Probe):
    """The memory of `command`'s result `dest`, by the server's count, since it can be tiny."""

    command: str

    unit = Unit.MEMORY

    def measure(self, server: Server, context: Context) -> Sample:
        # A command's first call allocates its statistics.
        server.client.call("DEL", "dest")
        server.info()
        # Taken as what deleting the result gives back, since the command may also grow buffers.
        server.client.call(*self.command.split())
        size = server.client.call("SCARD", "dest")
        with_result = _used_memory(server)
        server.client.call("DEL", "dest")
        return Sample(with_result - _used_memory(server), size)


@dataclass(frozen=True)
class StoresAtTheLimit(Probe):
    """The peak growth of resident memory as many clients each store a union under `maxmemory`."""

    clients: int
    limit_over_data: float
    gives_the_limit: bool = False  # Instead of the peak, as the figure to compare that with.

    unit = Unit.MEMORY
    needs_own_process = True

    def measure(self, server: Server, context: Context) -> Sample:
        limit = round(self.limit_over_data * _used_memory(server))
        if self.gives_the_limit:
            return Sample(limit)
        server.client.call("CONFIG", "SET", "maxmemory", str(limit))
        peak = server.peak_resident_bytes_of(lambda: self._store_together(server))
        return Sample(peak - server.resident_at_start)

    def _store_together(self, server: Server) -> None:
        with ExitStack() as cleanup:
            clients = [cleanup.enter_context(server.connect()) for _ in range(self.clients)]
            for number, client in enumerate(clients):
                client.send("SUNIONSTORE", f"dest:{number}", "a", "b")
            for client in clients:
                try:
                    client.receive()
                except ServerError as error:
                    if not str(error).startswith("OOM"):
                        raise
        if server.client.call("DBSIZE") == 2:
            raise ServerError("no union was stored")


def _used_memory(server: Server) -> int:
    server.wait_until_quiet()
    return int(server.info()["used_memory"])
