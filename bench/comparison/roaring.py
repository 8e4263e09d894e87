"""Venn, as a server, against CRoaring, in-process, on collections of id sets."""

import argparse
import math
import re
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median
from typing import TypeAlias

from .datasets import SEED, batched
from .report import times
from .resp import Command, ServerError, encode
from .server import Server, launch

DESCRIPTION = """\
Prints Venn's bytes and processor time over CRoaring's, after allowing Venn 64 bytes for each key
and 0.5 µs for each command. Dense, sparse and long-run collections are generated."""

KEY_BYTES = 64
COMMAND_SECONDS = 0.5e-6
TARGET = 1.3
TARGET_OF_COUNTS = 1.1
WINDOW_SECONDS = 0.02

Collection: TypeAlias = list[list[int]]

# The range of ids, the longest run, and the usual gap between runs.
GENERATED = {
    "dense": (200_000, 1, 16),
    "sparse": (40_000_000, 1, 20_000),
    "long runs": (1_000_000, 1000, 50_000),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    parser.add_argument("server", type=Path, help="venn-server")
    parser.add_argument("peer", type=Path, help="croaring-peer, built with VENN_BENCHMARKS")
    parser.add_argument(
        "folders",
        metavar="folder",
        nargs="*",
        type=Path,
        help="holds a file of comma-separated ids for each set",
    )
    options = parser.parse_args()
    try:
        collections = {folder.name: _read(folder) for folder in options.folders}
        collections |= {name: _generate(*shape) for name, shape in GENERATED.items()}
        print("| collection | work | Venn | CRoaring | ratio | verdict |")
        print("| --- | --- | ---: | ---: | ---: | --- |")
        for name, sets in collections.items():
            for work, own, peer, ratio in _compare(
                options.server.absolute(), options.peer.absolute(), sets
            ):
                target = TARGET_OF_COUNTS if work.startswith("SINTERCARD") else TARGET
                verdict = "met" if ratio <= target else "**missed**"
                print(f"| {name} | {work} | {own} | {peer} | {times(ratio)} | {verdict} |")
    except (ServerError, OSError, ValueError, subprocess.SubprocessError) as fault:
        parser.exit(1, f"{parser.prog}: {fault}\n")
    return 0


def _read(folder: Path) -> Collection:
    files = sorted(folder.iterdir(), key=lambda file: list(map(int, re.findall(r"\d+", file.name))))
    sets = [list(map(int, file.read_text().replace(",", " ").split())) for file in files]
    if len(sets) < 2 or not all(0 <= number < 2**32 for ids in sets for number in ids):
        raise ValueError(f"{folder} must hold two or more files of 32-bit ids")
    return sets


def _generate(end: int, longest_run: int, usual_gap: int) -> Collection:
    random = Random(SEED)

    def ids(gap: float) -> Iterator[int]:
        start = 0
        while (start := start + math.ceil(random.expovariate(1 / gap))) < end:
            yield from range(start, start := start + random.randint(1, longest_run))

    return [list(ids(usual_gap * 4 ** random.uniform(-1, 1))) for _ in range(200)]


def _compare(binary: Path, peer: Path, sets: Collection) -> Iterator[tuple[str, str, str, float]]:
    listing = "".join(" ".join(map(str, ids)) + "\n" for ids in sets)
    output = subprocess.run([peer], input=listing, capture_output=True, text=True, check=True)
    peer_bytes, *peer_work = output.stdout.splitlines()
    keys = [f"set:{number}" for number in range(len(sets))]
    work: dict[str, list[Command]] = {
        "SINTERCARD of each with the next": [["SINTERCARD", "2", *pair] for pair in pairwise(keys)],
        "SUNIONSTORE of each with the next": [
            ["SUNIONSTORE", "d", *pair] for pair in pairwise(keys)
        ],
        "SUNIONSTORE of all": [["SUNIONSTORE", "d", *keys]],
    }
    with launch(binary) as server:
        own_bytes, count = _load(server, keys, sets), sum(map(len, sets))
        ratio = own_bytes / (int(peer_bytes) + KEY_BYTES * len(sets))
        yield "bytes an id", f"{own_bytes / count:.3g}", f"{int(peer_bytes) / count:.3g}", ratio
        for (title, commands), line in zip(work.items(), peer_work, strict=True):
            peer_seconds, peer_answer = map(float, line.split())
            seconds, answer = _time(server, commands)
            if answer != peer_answer:
                raise ServerError(f"the answers differ on {title}")
            ratio = seconds / (peer_seconds + COMMAND_SECONDS * len(commands))
            yield title, f"{seconds * 1e6:,.0f} µs", f"{peer_seconds * 1e6:,.0f} µs", ratio


def _load(server: Server, keys: list[str], sets: Collection) -> int:
    """Adds each set's ids in random order, and returns the bytes that the keys take."""
    random = Random(SEED)
    for key, ids in zip(keys, sets, strict=True):
        commands = batched("SADD", key, random.sample(ids, len(ids)))
        server.client.pipeline(b"".join(map(encode, commands)))
    return sum(int(str(server.client.call("MEMORY", "USAGE", key) or 0)) for key in keys)


def _time(server: Server, commands: list[Command]) -> tuple[float, int]:
    requests = b"".join(map(encode, commands))
    once, replies = server.cpu_seconds_of(lambda: server.client.pipeline(requests))
    calls = math.ceil(4 * WINDOW_SECONDS / once)
    windows = (
        server.cpu_seconds_of(lambda: server.client.pipeline(requests * calls)) for _ in range(5)
    )
    seconds = median(cost for cost, _ in windows) / calls
    return seconds, sum(int(reply[1:]) for reply in replies.split())
