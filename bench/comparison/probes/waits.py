"""How long a server keeps one client waiting while another's heavy command runs."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count

from ..datasets import batched
from ..resp import Connection, Exchange, encode
from ..server import Server
from .base import Context, Probe, Sample, Unit
from .traffic import synced_replica

# Gives what a heavy client sends, having first made whatever that needs.
Requests = Callable[[Server, Context], bytes]

# The first writes after a heavy command may pay for it.
CALLS_AFTERWARDS = 200


def chain(*commands: str, after: str | None = None) -> Requests:
    """Commands in which `{half}` is half the size of `a`. The command `after` is not measured."""

    def build(server: Server, _context: Context) -> bytes:
        if after:
            server.client.call(*after.split())
        half = int(str(server.client.call("SCARD", "a"))) // 2
        return b"".join(encode(command.format(half=half).split()) for command in commands)

    return build


def restore(server: Server, _context: Context) -> bytes:
    payload = server.client.call_for_bytes("DUMP", "a")
    before_payload = encode(["RESTORE", "dest", "0", ""]).removesuffix(b"$0\r\n\r\n")
    return before_payload + b"$%d\r\n%b\r\n" % (len(payload), payload)


def on_new_keys(command: str, size: int) -> Requests:
    """`command`, with `{count}` filled in, followed by that many new keys `new:N`."""

    def build(server: Server, context: Context) -> bytes:
        keys = [f"new:{number}" for number in range(context.scale(size))]
        server.client.pipeline(b"".join(encode(["SADD", key, "member"]) for key in keys))
        return encode([*command.format(count=len(keys)).split(), *keys])

    return build


def long_sadd(server: Server, context: Context) -> bytes:
    server.client.call("DEL", "dest")
    return encode(["SADD", "dest", *(f"new:{n}" for n in range(context.scale(500_000)))])


def unlink_small_tables(server: Server, _context: Context) -> bytes:
    """Each set is small enough to be freed at once, and each member is an allocation."""
    template = encode(["SADD", "table:####", *(f"{number:0200}" for number in range(1000))])
    keys = [f"table:{number:04}" for number in range(1000)]
    server.client.pipeline(b"".join(template.replace(b"table:####", key.encode()) for key in keys))
    return encode(["UNLINK", *keys])


@dataclass(frozen=True)
class Watched:
    waits: list[float]
    seconds: float  # Until the heavy clients had all their replies.
    answer: object


@dataclass(frozen=True)
class Bystander(Probe):
    """The slowest of another client's back-to-back commands while `heavy` runs.

    `other` is that client's command; a SADD gets a new member each time. A result goes to `dest`.
    """

    heavy: Requests
    other: str = "SADD bystander"
    behind: Sequence[Requests] = ()  # What further clients send just after the heavy one.
    has_steady_reply: bool = True  # False if the reply depends on how far the other client got.

    unit = Unit.WALL
    repeatable_on_peers = False

    def measure(self, server: Server, context: Context) -> Sample:
        watched = self.watch(server, context)
        return Sample(max(watched.waits), watched.answer)

    def watch(self, server: Server, context: Context) -> Watched:
        requests = [build(server, context) for build in (self.heavy, *self.behind)]
        with ExitStack() as cleanup:
            watched_server = cleanup.enter_context(self._watched_server(server))
            other = cleanup.enter_context(watched_server.connect())
            heavy = [Exchange(cleanup.enter_context(server.connect()), each) for each in requests]
            calls = self._timed_calls(other)
            next(calls)  # A connection's first command is slow.
            server.wait_until_quiet()

            began, waits = time.perf_counter(), []
            while sum(not exchange.advance() for exchange in heavy):
                waits.append(next(calls))
            seconds = time.perf_counter() - began
            while True:
                waits += [next(calls) for _ in range(CALLS_AFTERWARDS)]
                if server.info()["lazyfree_pending_objects"] == "0":
                    break
            outlines = [exchange.outline() for exchange in heavy]
        found = server.client.call("SMISMEMBER", "dest", *context.witnesses)
        self._undo(server, len(waits) + 1)
        return Watched(waits, seconds, (outlines if self.has_steady_reply else None, found))

    @contextmanager
    def _watched_server(self, server: Server) -> Iterator[Server]:
        yield server

    def _timed_calls(self, other: Connection) -> Iterator[float]:
        words = self.other.split()
        for number in count():
            command = [*words, f"added:{number}"] if words[0] == "SADD" else words
            began = time.perf_counter()
            other.call(*command)
            yield time.perf_counter() - began

    def _undo(self, server: Server, calls: int) -> None:
        verb, *keys = self.other.split()
        if verb == "SADD":
            added = (f"added:{number}" for number in range(calls))
            server.client.pipeline(b"".join(map(encode, batched("SREM", keys[0], added))))
        server.client.call("UNLINK", "dest", "spare")
        server.wait_until_quiet()


class ReplicaReader(Bystander):
    """The same for a client of a replica. `heavy` must end by waiting for the replica."""

    @contextmanager
    def _watched_server(self, server: Server) -> Iterator[Server]:
        with synced_replica(server) as replica:
            yield replica


@dataclass(frozen=True)
class Duration(Probe):
    """The time that a heavy command itself takes, alone or beside a bystander."""

    work: Bystander
    is_alone: bool = False

    unit = Unit.WALL

    def measure(self, server: Server, context: Context) -> Sample:
        if not self.is_alone:
            return Sample(self.work.watch(server, context).seconds)
        requests = self.work.heavy(server, context)
        server.wait_until_quiet()
        began = time.perf_counter()
        server.client.pipeline(requests)
        seconds = time.perf_counter() - began
        server.client.call("UNLINK", "dest")
        return Sample(seconds)


@dataclass(frozen=True)
class Subscriber(Probe):
    """The longest that a published message takes to reach a client whose `heavy` is under way."""

    heavy: Requests

    unit = Unit.WALL
    repeatable_on_peers = False

    def measure(self, server: Server, context: Context) -> Sample:
        delays: list[float] = []
        with server.connect() as subscriber:
            # Only in RESP3 may a subscriber send other commands.
            subscriber.pipeline(encode(["HELLO", "3"]) + encode(["SUBSCRIBE", "news"]))
            exchange = Exchange(subscriber, self.heavy(server, context))
            server.wait_until_quiet()
            while not (exchange.advance() and delays):
                message = f"message:{len(delays)}:"
                began = time.perf_counter()
                server.client.send("PUBLISH", "news", message)
                exchange.wait_for(message.encode())
                delays.append(time.perf_counter() - began)
                server.client.receive()
        size = server.client.call("SCARD", "dest")
        server.client.call("UNLINK", "dest")
        server.wait_until_quiet()
        return Sample(max(delays), size)
