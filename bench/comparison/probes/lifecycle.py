"""The wall time of starting, saving, stopping, loading and syncing."""

import time

from ..resp import HOST
from ..server import Server, launch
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


class SnapshotSize(Probe):
    unit = Unit.MEMORY
    repeatable = False

    def measure(self, server: Server, context: Context) -> Sample:
        server.client.call("SAVE")
        return Sample((server.directory / "dump.rdb").stat().st_size)


class Stop(Probe):
    """From SIGTERM to the exit of a server that has to save."""

    unit = Unit.WALL
    repeatable_on_peers = False

    def measure(self, server: Server, context: Context) -> Sample:
        server.client.call("CONFIG", "SET", "save", "3600 1")
        server.wait_until_quiet()
        seconds = server.terminate()
        server.start()
        return Sample(seconds, server.client.call("DBSIZE"))


class Sync(Probe):
    """From REPLICAOF to a new replica's link being up."""

    unit = Unit.WALL
    repeatable_on_peers = False

    def measure(self, server: Server, context: Context) -> Sample:
        server.client.call("CONFIG", "SET", "repl-diskless-sync-delay", "0")
        with launch(server.binary) as replica:
            server.wait_until_quiet()
            began = time.perf_counter()
            replica.client.call("REPLICAOF", HOST, str(server.port))
            replica.await_report("master_link_status:up", "INFO", "replication")
            return Sample(time.perf_counter() - began, replica.client.call("DBSIZE"))
