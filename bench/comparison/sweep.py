"""Set algebra on a grid of shapes, beside the peers, in search of the worst."""

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

from .datasets import SEED, Commands, Scale, batched, in_turn
from .report import times
from .resp import ServerError, encode
from .server import Server, launch

DESCRIPTION = """\
Times three commands on each kind of member, layout of sizes and degree of overlap, and prints the
cells in which the first server does worst against the best of the others."""

WINDOW_SECONDS = 0.004
COMMANDS = ("SINTERCARD", "SUNIONSTORE", "SDIFFSTORE")

KINDS: dict[str, Callable[[int], object]] = {
    "dense": lambda n: n,
    "clustered": lambda n: n // 40 * 1_000_003 + n % 40,
    "64-bit": lambda n: n * 0x9E3779B97F4A7C15 % 2**64 - 2**63,
    "short": lambda n: f"user:{n}",
    "long": lambda n: f"https://example.com/{n:080}",
    "mixed": lambda n: n * 1000 if n % 8 else f"user:{n}",
}

# Each is the first set's size, the number of other sets, and their size.
LAYOUTS = [
    (1, 1, 1),
    (50_000, 1, 50_000),
    (6000, 15, 6000),
    (600, 199, 600),
    (100, 999, 100),
    (10, 9999, 10),
    (1, 9999, 1),
    (50_000, 2000, 20),
    (300, 19, 5000),
]

# How many possible members there are, for the sizes of the sets.
OVERLAPS: dict[str, Callable[[list[int]], int]] = {
    "apart": lambda sizes: 10 * sum(sizes),
    "overlapping": lambda sizes: max(sizes) * 5 // 4,
}


# The worst case for strings by number: large sets that share nothing and were filled in turn, so
# that each one's numbers lie far apart. It is their number, and their size.
IN_TURN = (2000, 300)


@dataclass(frozen=True)
class Cell:
    name: str
    costs: list[float]

    @property
    def ratio(self) -> float:
        return min(self.costs[1:]) / self.costs[0]

    def __str__(self) -> str:
        costs = " | ".join(f"{cost * 1e6:,.1f} µs" for cost in self.costs)
        return f"| {self.name} | {costs} | {times(self.ratio)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    add = parser.add_argument
    add("subject", type=Path)
    add("peers", metavar="peer", nargs="+", type=Path)
    add("--only", metavar="TEXT", default="", help="part of a shape's name")
    add("--scale", type=float, default=1.0, help="multiplies sizes; 200 reaches 10M (default: 1)")
    add("--worst", metavar="N", type=int, default=10, help="cells to print (default: 10)")
    options = parser.parse_args()
    try:
        with ExitStack() as cleanup:
            binaries = [options.subject, *options.peers]
            servers = [cleanup.enter_context(launch(binary.absolute())) for binary in binaries]
            names = [server.name() for server in servers]
            cells = sorted(
                _sweep(servers, options.only, Scale(options.scale)), key=lambda cell: cell.ratio
            )
    except (ServerError, OSError) as fault:
        parser.exit(1, f"{parser.prog}: {fault}\n")
    if not cells:
        parser.error(f"no shape matches '{options.only}'")
    print(f"| cell | {' | '.join(names)} | ratio |\n| --- |{' ---: |' * (len(names) + 1)}")
    print(*cells[: options.worst], sep="\n")
    print(f"\nThe median of {len(cells)} cells is {times(cells[len(cells) // 2].ratio)}.")
    return 0


def _sweep(servers: list[Server], only: str, scale: Scale) -> Iterator[Cell]:
    for shape, count, commands in _shapes(scale):
        if only not in shape:
            continue
        keys = [f"set:{number}" for number in range(count)]
        _load(servers, commands(keys))
        for command in COMMANDS:
            costs, answers = zip(*(_time(server, command, keys) for server in servers), strict=True)
            cell = Cell(f"{command}: {shape}", list(costs))
            if len(set(answers)) > 1:
                raise ServerError(f"the answers differ on {cell.name}")
            print(cell, file=sys.stderr)
            yield cell


def _shapes(scale: Scale) -> Iterator[tuple[str, int, Callable[[list[str]], Commands]]]:
    """Each is a name, a number of sets, and what fills the sets at those keys."""
    for kind, (first, others, size), overlap in product(KINDS, LAYOUTS, OVERLAPS):
        sizes = [scale(first), *[scale(size)] * others]
        shape = f"{kind}, {sizes[0]} and {others} of {sizes[1]}, {overlap}"
        yield shape, len(sizes), partial(_drawn, KINDS[kind], sizes, OVERLAPS[overlap](sizes))
    count, size = IN_TURN[0], scale(IN_TURN[1])
    for kind in ("short", "long"):
        shape = f"{kind}, {count} of {size}, filled in turn"
        yield shape, count, partial(in_turn, KINDS[kind], size)


def _drawn(
    member: Callable[[int], object], sizes: list[int], universe: int, keys: list[str]
) -> Commands:
    random = Random(SEED)
    for key, size in zip(keys, sizes, strict=True):
        yield from batched("SADD", key, map(member, random.sample(range(universe), size)))


def _load(servers: list[Server], commands: Commands) -> None:
    requests = b"".join(map(encode, commands))
    for server in servers:
        server.client.pipeline(encode(["FLUSHALL", "SYNC"]) + requests)
    for server in servers:
        server.wait_until_quiet()


def _time(server: Server, command: str, keys: list[str]) -> tuple[float, bytes]:
    """The least of two windows. Each call has its own destination, so none frees a result."""
    calls, stored, costs = 1, 0, list[float]()
    while len(costs) < 2:
        firsts = (
            f"dest:{stored + n}" if "STORE" in command else str(len(keys)) for n in range(calls)
        )
        requests = b"".join(encode([command, first, *keys]) for first in firsts)
        before = _settled_seconds(server)
        replies = server.client.pipeline(requests)
        cost = max(_settled_seconds(server) - before, 1e-6)
        stored += calls
        if cost >= WINDOW_SECONDS:
            costs.append(cost / calls)
        else:
            calls = math.ceil(1.5 * calls * WINDOW_SECONDS / cost)
    return min(costs), replies.split()[0]


def _settled_seconds(server: Server) -> float:
    time.sleep(0.001)  # A thread's counter catches up when it sleeps.
    return server.cpu_seconds()
