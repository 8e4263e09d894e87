"""The processor time of one heavy command."""

import math
import shlex

from ..resp import encode
from ..server import Server
from .base import Context, Probe, Sample, Unit

MIN_WINDOW_SECONDS = 0.01  # Dwarfs a tick of the server's own timers.


class Cpu(Probe):
    """Times a command or a chain of them. A result goes to the key `{dest}`."""

    unit = Unit.CPU

    def __init__(self, *chain: str) -> None:
        self._chain = chain
        self._stores = any("{dest}" in command for command in chain)

    def measure(self, server: Server, context: Context) -> Sample:
        calls = 1
        while True:
            window = self._time(server, context, calls)
            if window.cost >= MIN_WINDOW_SECONDS:
                return Sample(window.cost / calls, window.answer)
            calls = math.ceil(1.5 * calls * MIN_WINDOW_SECONDS / max(window.cost, 1e-5))

    def _time(self, server: Server, context: Context, calls: int) -> Sample:
        client = server.client
        # Each call has its own destination, so none pays to free the result of the last.
        destinations = [f"dest:{call}" for call in range(calls)]
        requests = [self._encode(destination) for destination in destinations]
        cost, replies = server.cpu_seconds_of(lambda: list(map(client.pipeline, requests)))
        if not self._stores:
            return Sample(cost, self._answer_in(replies[0]))
        size = client.call("SCARD", destinations[0])
        found = client.call("SMISMEMBER", destinations[0], *context.witnesses)
        client.call("DEL", *destinations)
        server.wait_until_quiet()  # Lazy freeing must not compete with the next server's turn.
        return Sample(cost, (size, found))

    def _answer_in(self, replies: bytes) -> object:
        return sorted(replies.split())  # Members come in any order.

    def _encode(self, destination: str) -> bytes:
        return b"".join(encode(shlex.split(line.format(dest=destination))) for line in self._chain)
