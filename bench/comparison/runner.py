"""Measures rows: starts and loads the servers, takes samples, and compares the answers."""

import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from .datasets import Dataset, Scale, generate
from .model import Group, Result, Row, Verdict
from .probes.base import Context, Probe, Sample, Unit
from .resp import ServerError
from .server import Server, launch

FAULTS = (ServerError, OSError, subprocess.TimeoutExpired)


@dataclass(frozen=True)
class Plan:
    binaries: list[Path]  # The subject, then its peers.
    scale: Scale
    repeats: int
    redis_benchmark: Path | None


def run(plan: Plan, groups: list[Group]) -> Iterator[Result]:
    """Takes together the rows that have the same data, so that it is generated and loaded once."""
    stages: dict[Dataset, dict[tuple[str, ...], list[tuple[Group, Row]]]] = {}
    for group in groups:
        for row in group.rows:
            stages.setdefault(row.data, {}).setdefault(row.flags, []).append((group, row))
    for by_flags in stages.values():
        for rows in by_flags.values():
            with ExitStack() as cleanup:
                stage = _Stage(plan, cleanup)
                yield from (stage.measure(group, row) for group, row in rows)


@dataclass
class _Stage:
    """The processes of rows that have the same data and flags, each started on first use."""

    plan: Plan
    cleanup: ExitStack
    shared: dict[int, Server] = field(default_factory=dict)

    def measure(self, group: Group, row: Row) -> Result:
        try:
            rounds = self._take_rounds(row)
        except FAULTS as fault:
            result = Result(group, row, problem=str(fault))
            if result.verdict is Verdict.FAILED:  # The processes may be in any state.
                self.cleanup.close()
                self.shared.clear()
            return result
        if any(sample.answer != rounds[0][0].answer for samples in rounds for sample in samples):
            return Result(group, row, problem="the answers differ")
        by_server = zip_longest(*rounds)
        return Result(group, row, [[each.cost for each in own if each] for own in by_server])

    def _take_rounds(self, row: Row) -> list[list[Sample]]:
        witnesses = generate(row.data, self.plan.scale).witnesses
        context = Context(self.plan.scale, self.plan.redis_benchmark, witnesses)
        rivals = [0] if row.against_itself else range(1, len(self.plan.binaries))
        seats = [0, *rivals]
        probes = [row.extension or row.probe, *(row.probe for _ in rivals)]

        def take(seat: int, probe: Probe) -> Sample:
            try:
                if probe.needs_own_process:
                    with self._loaded(seat, row) as server:
                        return probe.measure(server, context)
                if seat not in self.shared:
                    self.shared[seat] = self.cleanup.enter_context(self._loaded(seat, row))
                return probe.measure(self.shared[seat], context)
            except FAULTS as fault:
                raise ServerError(f"{self.plan.binaries[seat].name}: {fault}") from fault

        if row.probe.unit is Unit.MEMORY:
            # One sample is steady and nothing is timed, so the servers can settle together.
            with ThreadPoolExecutor() as pool:
                return [list(pool.map(take, seats, probes))]
        # Servers take turns, so that a noisy spell on the machine falls on all of them.
        repeats = self.plan.repeats if row.probe.repeatable else 1
        again = seats if row.probe.repeatable_on_peers else seats[:1]
        return [list(map(take, turn, probes)) for turn in [seats, *[again] * (repeats - 1)]]

    @contextmanager
    def _loaded(self, seat: int, row: Row) -> Iterator[Server]:
        with launch(self.plan.binaries[seat], row.flags) as server:
            with server.connect() as loader:  # Closing it lets the server drop its buffers.
                loader.pipeline(generate(row.data, self.plan.scale).requests)
            yield server
