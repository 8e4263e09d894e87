"""What a process has used, according to Linux's /proc."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .resp import TIMEOUT_SECONDS, ServerError

QUIET_SECONDS = 0.02
QUIET_LOAD = 0.02  # Of one core: above an idle server's timers, far below any real work.


def resident_bytes(pid: int, field: str = "VmRSS") -> int:
    _, found, rest = Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")
    if not found:
        raise ServerError("the server has exited")
    return int(rest.split()[0]) * 1024


def forget_peak(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def cpu_seconds_once_quiet(pid: int) -> float:
    """Waits out deferred work, such as lazy freeing, and returns all threads' processor time."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        # A running thread's counter lags, and a starved thread looks idle though it has work.
        asleep = not _is_runnable(pid)
        before = cpu_seconds(pid)
        time.sleep(QUIET_SECONDS)
        load = (cpu_seconds(pid) - before) / QUIET_SECONDS
        if asleep and load < QUIET_LOAD and not _is_runnable(pid):
            return before
    raise ServerError("the server never went quiet")


def cpu_seconds(pid: int) -> float:
    return sum(int(text.split()[0]) for text in _thread_files(pid, "schedstat")) / 1e9


def _is_runnable(pid: int) -> bool:
    return any("State:\tR" in text for text in _thread_files(pid, "status"))


def _thread_files(pid: int, name: str) -> Iterator[str]:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # It ended after the listing.
            yield (thread / name).read_text()
