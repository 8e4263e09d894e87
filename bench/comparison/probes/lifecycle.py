"""The wall time of starting, saving and loading."""

import time

from ..server import Server
from .base import Context, Probe, Sample, Unit


class Start(Probe):
    """From spawning the process to its first PONG."""

    unit = Unit.WALL
    needs_own_process = True

    def measure(self, server: Server, context: Context) -> Sample:
        return Sample(server.startup_seconds)


class Save(Probe):
    unit = Unit.WALL

    def measure(self, server: Server, context: Context) -> Sample:
        server.wait_until_quiet()
        began = time.perf_counter()
        answer = server.client.call("SAVE")
        return Sample(time.perf_counter() - began, answer)


class Load(Probe):
    """From spawning the process on its own snapshot to its first PONG."""

    unit = Unit.WALL

    def measure(self, server: Server, context: Context) -> Sample:
        if not (server.directory / "dump.rdb").exists():
            server.client.call("SAVE")
        server.stop()
        server.start()
        size = server.client.call("SCARD", "a")
        found = server.client.call("SMISMEMBER", "a", *context.witnesses)
        return Sample(server.startup_seconds, (server.client.call("DBSIZE"), size, found))
