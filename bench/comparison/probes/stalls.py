"""The longest that a server spends on one small command."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..resp import Connection, encode
from ..server import Server
from .base import Context, Probe, Sample, Unit

SLOWLOG_THRESHOLD_MICROSECONDS = 20
BLOCK = 10_000


@dataclass(frozen=True)
class SlowestAdd(Probe):
    """The slowest entry in SLOWLOG while single-member SADDs alone build a set of `size`."""

    size: int

    unit = Unit.WALL
    repeatable = False
    needs_own_process = True

    def measure(self, server: Server, context: Context) -> Sample:
        client, slowest = server.client, SLOWLOG_THRESHOLD_MICROSECONDS
        client.call("CONFIG", "SET", "slowlog-log-slower-than", str(slowest))
        client.call("CONFIG", "SET", "slowlog-max-len", str(2 * BLOCK))
        # Stamping a template is a hundred times quicker than encoding each command.
        template = b"".join(encode(["SADD", "a", f"user:######{n:04}"]) for n in range(BLOCK))
        for block in range(max(1, context.scale(self.size) // BLOCK)):
            client.pipeline(template.replace(b"######", b"%06d" % block))
            slowest = max([slowest, *_drain_slow_adds(client)])
        return Sample(slowest / 1e6, client.call("SCARD", "a"))


def _drain_slow_adds(client: Connection) -> Iterator[int]:
    entries = client.call("SLOWLOG", "GET", str(2 * BLOCK))
    client.call("SLOWLOG", "RESET")
    for entry in entries if isinstance(entries, list) else []:
        match entry:
            case [_, _, int(microseconds), ["SADD", _, _], *_]:
                yield microseconds
