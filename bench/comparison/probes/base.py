"""What every probe is given, and what it returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from ..datasets import Scale
from ..server import Server


class Unit(StrEnum):
    CPU = "cpu_seconds"
    WALL = "wall_seconds"
    MEMORY = "bytes"


@dataclass(frozen=True)
class Context:
    scale: Scale
    redis_benchmark: Path | None
    witnesses: list[str]


@dataclass(frozen=True)
class Sample:
    cost: float
    answer: object = None  # Must be equal on every server and in every repeat.


class Probe(ABC):
    unit: ClassVar[Unit]
    repeatable: ClassVar[bool] = True  # False where a sample takes very long.
    repeatable_on_peers: ClassVar[bool] = True  # False where theirs is long, and so steady.

    @property
    def needs_own_process(self) -> bool:
        """Whether a sample would spoil a shared process, or be spoiled by one."""
        return False

    @abstractmethod
    def measure(self, server: Server, context: Context) -> Sample: ...
