"""A row of the comparison, and what came of measuring it."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import median

from .datasets import Dataset, nothing
from .probes.base import Probe


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    probe: Probe
    target: float | None  # The ratio to reach; None where the figure is only reported.
    data: Dataset = nothing
    flags: tuple[str, ...] = ()
    extension: Probe | None = None  # What the subject runs in place of `probe`.
    against_itself: bool = False  # The rival is the subject running `probe`, not a peer.


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    rows: list[Row]

    def path(self, row: Row) -> str:
        return f"{self.name}/{row.name}"

    def matching(self, pattern: re.Pattern[str], suite: str) -> "Group":
        def wanted(row: Row) -> bool:
            return any(map(pattern.fullmatch, (suite, self.name, row.name, self.path(row))))

        return Group(self.name, self.title, list(filter(wanted, self.rows)))


class Verdict(StrEnum):
    MET = "met"
    MISSED = "missed"
    REPORTED = "reported"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Result:
    group: Group
    row: Row
    samples: list[list[float]] = field(default_factory=list)  # The subject's, then its rivals'.
    problem: str | None = None

    @property
    def costs(self) -> list[float]:
        return [median(own) for own in self.samples]

    @property
    def ratio(self) -> float | None:
        """The best rival's cost over the subject's. A tiny scale can round memory to nothing."""
        costs = self.costs
        return min(costs[1:]) / costs[0] if len(costs) > 1 and min(costs) > 0 else None

    @property
    def verdict(self) -> Verdict:
        if self.problem is not None:
            return Verdict.SKIPPED if "unknown command" in self.problem else Verdict.FAILED
        if self.ratio is None or self.row.target is None:
            return Verdict.REPORTED
        return Verdict.MET if self.ratio >= self.row.target else Verdict.MISSED


@dataclass(frozen=True)
class Comparison:
    servers: list[str]  # The subject, then its peers.
    scale: float
    repeats: int
    results: list[Result]
