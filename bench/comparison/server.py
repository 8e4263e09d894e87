"""A server process on a free loopback port, in a directory of its own."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from . import usage
from .resp import HOST, TIMEOUT_SECONDS, Connection, ServerError

T = TypeVar("T")


class Server:
    client: Connection
    startup_seconds: float
    resident_at_start: int

    def __init__(self, binary: Path, flags: Sequence[str], directory: Path) -> None:
        self.binary = binary
        self.directory = directory
        self.port = free_port()
        self._flags = ["--bind", HOST, "--port", str(self.port), "--save", "", *flags]
        self._is_clustered = "--cluster-enabled" in flags
        if self._is_clustered:  # The bus's usual port, 10,000 higher, may not exist.
            self._flags += ["--cluster-port", str(free_port())]
        self._log = directory / "server.log"
        self._cleanup = ExitStack()

    def start(self) -> None:
        log = self._cleanup.enter_context(self._log.open("w"))
        began = time.perf_counter()
        self._process = self._cleanup.enter_context(
            subprocess.Popen(
                [self.binary, *self._flags], cwd=self.directory, stdout=log, stderr=log
            )
        )
        self._cleanup.callback(self._process.kill)
        while not self._answers_ping():
            waited = time.perf_counter() - began
            if self._process.poll() is not None or waited > TIMEOUT_SECONDS:
                last_line = self._log.read_text().strip().rpartition("\n")[2]
                raise ServerError(f"{self.binary.name} did not start: {last_line}")
            time.sleep(waited / 100)  # Precise to 1%, without pestering a loading server.
        self.startup_seconds = time.perf_counter() - began
        self.client = self._cleanup.enter_context(self.connect())
        if self._is_clustered:
            self._take_every_slot()
        self.resident_at_start = self.resident_bytes()

    def stop(self) -> None:
        self._cleanup.close()

    def terminate(self) -> float:
        """Stops it as a supervisor would, and returns how long that took."""
        began = time.perf_counter()
        self._process.terminate()
        self._process.wait()
        seconds = time.perf_counter() - began
        self.stop()
        return seconds

    def connect(self) -> Connection:
        return Connection(self.port)

    def info(self) -> dict[str, str]:
        lines = str(self.client.call("INFO")).splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def name(self) -> str:
        info = self.info()
        for product in ("venn", "valkey", "redis"):  # The others also claim a redis_version.
            if version := info.get(f"{product}_version"):
                return f"{product.title()} {version}"
        return self.binary.name

    def resident_bytes(self) -> int:
        return usage.resident_bytes(self._process.pid)

    def peak_resident_bytes_of(self, work: Callable[[], object]) -> int:
        usage.forget_peak(self._process.pid)
        work()
        return usage.resident_bytes(self._process.pid, "VmHWM")

    def wait_until_quiet(self) -> None:
        usage.cpu_seconds_once_quiet(self._process.pid)

    def await_report(self, line: str, *command: str) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while line not in str(self.client.call(*command)):
            if time.monotonic() > deadline:
                raise ServerError(f"{self.binary.name} never reported {line}")
            time.sleep(0.005)

    def cpu_seconds(self) -> float:
        """So far. It lags for a thread that is running."""
        return usage.cpu_seconds(self._process.pid)

    def cpu_seconds_of(self, work: Callable[[], T]) -> tuple[float, T]:
        """Charges `work` with all that the server does from one quiet spell to the next."""
        before = usage.cpu_seconds_once_quiet(self._process.pid)
        outcome = work()
        return usage.cpu_seconds_once_quiet(self._process.pid) - before, outcome

    def _take_every_slot(self) -> None:
        self.client.call("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
        self.await_report("cluster_state:ok", "CLUSTER", "INFO")

    def _answers_ping(self) -> bool:
        try:
            with self.connect() as connection:
                return connection.call("PING") == "PONG"
        except (ConnectionError, ServerError):  # Not listening yet, or still loading.
            return False


@contextmanager
def launch(binary: Path, flags: Sequence[str] = ()) -> Iterator[Server]:
    with TemporaryDirectory(prefix="compare-") as directory:
        server = Server(binary, flags, Path(directory))
        try:
            server.start()
            yield server
        finally:
            server.stop()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])
